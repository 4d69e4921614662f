! Nearly all of the time goes to copying a row in and out of a call.
subroutine ends(n, x)
  integer :: n
  real(8) :: x(n)
  x(1) = x(1) + x(n)
end subroutine

program sections
  real(8), allocatable :: matrix(:, :)
  integer :: i
  allocate(matrix(500, 1000), source=1d0)
  do i = 0, 149999
    call ends(1000, matrix(1 + mod(i, 500), :))
  end do
  print *, matrix(1, 1)
end program
