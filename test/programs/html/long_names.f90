! Two hot loops whose names differ only at the end, and uneven work for OpenMP's threads.
module advection_of_momentum_in_every_cell_kernel_module
contains
  subroutine advance_momentum_along_the_first_axis(n, a, b)
    integer :: n, i
    real(8) :: a(n), b(n)
    do i = 1, n
      a(i) = a(i)*0.5d0 + b(i)
    end do
    do i = 1, n
      b(i) = b(i)*0.25d0 + a(i)*0.125d0
    end do
  end subroutine

  subroutine advance_momentum_along_the_second_axis(calls)
    integer :: calls, k
    real(8) :: a(20000), b(20000)
    a = 1
    b = 2
    do k = 1, calls
      call advance_momentum_along_the_first_axis(size(a), a, b)
    end do
    if (a(1) < 0) print *, b(1)
  end subroutine
end module

program long_names
  use advection_of_momentum_in_every_cell_kernel_module
  use omp_lib
  !$omp parallel
  call advance_momentum_along_the_second_axis(100*(1 + omp_get_thread_num()))
  !$omp end parallel
end program
