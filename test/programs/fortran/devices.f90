! The procedures named device_* are compiled for an accelerator too.
module kernels
  implicit none
contains
  subroutine device_declared(x)
    !$omp declare target
    real, intent(inout) :: x
    x = device_indirect(x)
  end subroutine

  real function device_indirect(x)
    real, intent(in) :: x
    device_indirect = x + 1
  end function

  subroutine device_implied(x)
    real, intent(inout) :: x
    x = 2 * x
  end subroutine

  subroutine launch(x)
    real, intent(inout) :: x(4)
    real, save :: factor = 2
    !$omp declare target (factor)
    integer :: i
    !$omp target teams distribute parallel do map(x)
    do i = 1, 4
      if (i > 1) call device_implied(x(i))
      call device_declared(x(i))
      x(i) = factor * x(i)
    end do
  end subroutine
end module

program devices
  use kernels
  real :: x(4) = 1
  call launch(x)
end
