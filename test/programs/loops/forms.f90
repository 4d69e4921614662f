! Each loop is followed by its trips, if they are counted, and how it walks through memory.
subroutine forms(n, a, b, grid, order)
  implicit none
  integer :: n, i, j, order(n), size
  real(8) :: a(n), b(n), grid(n, n), small(3), total
  real(8), allocatable :: made(:)
  size = 2
  small = size
  small = small * size
  a = 0
  a = a + size * b ! 64 unit stride
  made = a + b ! 64 unit stride
  a(2:n:2) = b(2:n:2) ! 32 constant stride
  a = b(order) ! 64 indirect
  grid(2:n, :) = grid(2:n, :) + 1 ! 4032 unit stride
  grid(1, :) = a ! 64 constant stride
  total = sum(a * made) + small(1) ! unit stride
  where (b > 0) a = total ! unit stride
  forall (i = 1:n) grid(2, i) = a(i) ! 64 constant stride
  do concurrent (j = 1:n:2, i = 1:n) ! 2048 unit stride
    grid(i, j) = 1
  end do
  do concurrent (i = n:1, j = n:1) ! 0 unit stride
    grid(i, j) = 2
  end do
  do j = 1, 3 ! 3 unit stride
    a = a + b
  end do
  do j = 1, 3 ! 3 constant stride
    call clear(grid(j, :))
  end do
  do j = 1, 3 ! 3 unit stride
    call clear(grid(:, j))
    a(j) = ubound(grid(j, :), 1)
  end do
end

subroutine clear(x)
  real(8) :: x(64)
  x(1) = 0
end

program main
  real(8) :: a(64), b(64) = 1, grid(64, 64) = 0
  integer :: order(64) = 1
  call forms(64, a, b, grid, order)
  print *, a(1)
end
