! gfortran's own handler reports the fault, and then raises it again.
subroutine store(target)
  integer, intent(out) :: target
  integer :: i
  do i = 1, 2
    target = i
  end do
end subroutine

program crash
  integer, pointer, volatile :: nothing => null()
  call store(nothing)
end program
