module heat
contains
  subroutine step(u)
    real(8) :: u(:)
    integer :: i
    do i = 2, size(u)
      u(i) = u(i - 1) / 3 + 1
    end do
  end subroutine
end module

subroutine march(u, n)
  use heat
  integer :: n
  real(8) :: u(n), now
  do
    call step(u)
    call cpu_time(now)
    if (now > 0.15) exit
  end do
end subroutine

program rod
  real(8) :: u(50000)
  u = 1
  call march(u, size(u))
  if (u(2) < 0) stop 1
end program
