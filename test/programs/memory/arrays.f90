program arrays
  implicit none
  call build(1000)
  call leak(100)
  print '(a)', 'done'
contains
  subroutine build(n)
    integer, intent(in) :: n
    double precision, allocatable, volatile :: field(:)
    integer :: i
    do i = 1, 3
      allocate (field(n * i))
      field = 1
      deallocate (field)
    end do
  end subroutine
  subroutine leak(n)
    integer, intent(in) :: n
    integer(4), pointer, volatile :: lost(:)
    allocate (lost(n))
    lost = 0
  end subroutine
end program
