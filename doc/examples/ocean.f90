! A model whose memory is in every kind of Fortran array.
module state
  integer, parameter :: nx = 1000, ny = 1000, most_tracers = 20
  real(8) :: tracers(nx, ny, most_tracers)
  real(8), allocatable :: u(:, :), v(:, :), depth(:, :)
end module

subroutine smooth(n, row)
  integer :: n
  real(8) :: row(n)
  row(2) = (row(1) + row(3)) / 2
end subroutine

program ocean
  use state
  integer :: step, i
  allocate(u(nx, ny), v(nx, 2 * ny))
  allocate(depth(nx, ny), source=4000d0)
  u = 1
  v = 2
  tracers(:, :, :3) = 35
  do step = 1, 100
    do i = 1, nx
      call smooth(ny, u(i, :))
    end do
  end do
  print *, u(1, 2) + v(1, 1) + depth(1, 1) + tracers(1, 1, 1)
end program
