module heat
contains
  subroutine step(x)
    real :: x
    x = x + 1
  end subroutine
end module

subroutine outside(x)
  real :: x
  x = 2 * x
end subroutine

program warms
  use heat
  real :: x = 0
  do i = 1, 3
    call step(x)
  end do
  call outside(x)
  print *, x
end program
