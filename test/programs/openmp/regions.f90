module field
  implicit none
  integer :: total = 0
contains
  subroutine add(amount)
    integer, intent(in) :: amount
    !$omp critical
    total = total + amount
    !$omp end critical
  end subroutine

  subroutine sweep
    use omp_lib
    integer :: i
    integer(omp_lock_kind) :: lock
    call omp_init_lock(lock)
    !$omp parallel num_threads(3)
    !$omp do schedule(dynamic)
    do i = 1, 10
      call add(i)
    end do
    call omp_set_lock(lock)
    call omp_unset_lock(lock)
    !$omp end parallel
  end subroutine
end module

program regions
  use field
  call sweep
  call sweep
  print '(i0)', total
end program
