! Loops and calls under OpenMP, where a probe's variables could be shared or unlisted.
module sums
  implicit none
contains
  subroutine combined(s)
    integer, intent(inout) :: s
    integer :: i
    !$omp parallel do default(none) num_threads(3) reduction(+:s)
    do i = 2, 40, 2
      call outside(s)
    end do
    !$omp end parallel do
  end subroutine

  subroutine shared(s)
    integer, intent(inout) :: s
    integer :: i, j
    !$omp parallel default(none) shared(s) num_threads(3)
    !$omp do reduction(+:s)
    do i = 1, 30
      s = s + 1
    end do
    !$omp end do nowait
    !$omp barrier
    !$omp do collapse(2)
    do i = 1, 4
      do j = 1, 4
        !$omp atomic
        s = s + j
      end do
    end do
    !$omp end parallel
  end subroutine
end module

subroutine outside(s)
  integer :: s, i
  save
  s = s + 1
end subroutine

program threads
  use sums
  integer :: s = 0
  call combined(s)
  call shared(s)
  print '(i0)', s
end
