! Only the routines named large_* are started and stopped.
module sizes
  implicit none
  integer, parameter :: dims = 3
  type point
    real :: mass, x(dims)
    real, allocatable :: history(:)
  end type
  real :: field(5000)
contains
  real function small_square(x)
    real, intent(in) :: x
    small_square = x * x
  end function

  real function small_caller(p)
    type(point), intent(in) :: p
    small_caller = small_square(p%mass) + sqrt(dot_product(p%x, p%x)) + size(p%history)
    if (small_caller < 0) error stop
  end function

  subroutine small_jump(i)
    integer, intent(inout) :: i
    if (i > 0) goto 10
    field(1) = 1.e0
10  i = i + 1
  end subroutine

  subroutine large_array
    field = 1
  end subroutine

  subroutine large_component(p)
    type(point), intent(inout) :: p
    p%history = 2
  end subroutine

  real function large_reduction(x)
    real, intent(in) :: x(:)
    large_reduction = sum(x)
  end function

  subroutine large_jump(i)
    integer, intent(inout) :: i
10  i = i + 1
    if (i < 5) goto 10
  end subroutine

  subroutine large_caller
    call large_array
  end subroutine

  subroutine large_output(x)
    real, intent(in) :: x
    print '(f8.1)', x
  end subroutine
end module

program main
  use sizes
  type(point) :: p
  integer :: i = 0
  p = point(1., [1., 2., 2.], [0., 0.])
  call small_jump(i)
  call large_jump(i)
  call large_caller
  call large_component(p)
  call large_output(small_caller(p) + large_reduction(field))
end
