! Fortran 95, to be built with every warning as an error and with other default kinds.
module strict
  implicit none
  private
  public :: norm, halve, total
contains
  pure function norm(x) result(r)
    real, intent(in) :: x(:)
    real :: r
    integer :: i
    r = 0.0
    do i = 1, size(x)
      if (x(i) < 0.0) return
      r = r + x(i)**2
    end do
  end function norm

  elemental function halve(x) result(r)
    real, intent(in) :: x
    real :: r
    r = x / 2.0
  end function halve

  recursive function total(n) result(r)
    integer, intent(in) :: n
    integer :: r
    r = 0
    if (n > 0) r = n + total(n - 1)
  end function total
end module strict

program main
  use strict
  implicit none
  real :: x(4)
  integer :: n
  x = 2.0
  x = halve(x)
  n = total(4)
  x(1) = norm(x)
  print '(f6.1,i4)', x(1), n
end program main
