! The kernels of kernels.c. With -fno-inline, their sizes stay unknown to the compiler.
subroutine triad(n, a, b, c)
  integer :: n, i
  real(8) :: a(n), b(n), c(n)
  do i = 1, n
    a(i) = b(i) + 3d0 * c(i)
  end do
end

subroutine naive(n, c, a, b)
  integer :: n, i, j, k
  real(8) :: a(n, n), b(n, n), c(n, n), total
  do j = 1, n
    do i = 1, n
      total = 0
      do k = 1, n
        total = total + a(i, k) * b(k, j)
      end do
      c(i, j) = total
    end do
  end do
end

subroutine blocked(n, c, a, b)
  integer, parameter :: tile = 32
  integer :: n, i, j, k, ii, kk
  real(8) :: a(n, n), b(n, n), c(n, n)
  do kk = 1, n, tile
    do ii = 1, n, tile
      do j = 1, n
        do k = kk, kk + tile - 1
          do i = ii, min(n, ii + tile - 1)
            c(i, j) = c(i, j) + a(i, k) * b(k, j)
          end do
        end do
      end do
    end do
  end do
end

subroutine stencil(n, new, old)
  integer :: n, i, j
  real(8) :: new(n, n), old(n, n)
  do j = 2, n - 1
    do i = 2, n - 1
      new(i, j) = 0.25d0 * (old(i - 1, j) + old(i + 1, j) + &
                            old(i, j - 1) + old(i, j + 1))
    end do
  end do
end

subroutine gather(n, a, b, place)
  integer :: n, i, place(n)
  real(8) :: a(n), b(n)
  do i = 1, n
    a(i) = a(i) + b(place(i))
  end do
end

subroutine carried(n, a, b)
  integer :: n, i
  real(8) :: a(n), b(n)
  do i = 2, n
    a(i) = 0.5d0 * a(i - 1) + b(i)
  end do
end

program kernels
  integer, volatile :: length = 100000, side = 128
  integer :: i, rounds = 10
  integer, allocatable :: place(:)
  real(8), allocatable :: a(:), b(:), c(:)
  character(20) :: argument
  call get_command_argument(1, argument)
  if (argument /= '') read (argument, *) rounds
  call get_command_argument(2, argument)
  if (argument /= '') read (argument, *) length
  call get_command_argument(3, argument)
  if (argument /= '') read (argument, *) side
  allocate (a(length), b(length), c(length), place(length))
  do i = 1, length
    b(i) = mod(i, 7)
    place(i) = int(mod(i * 7919_8, int(length, 8))) + 1
  end do
  a = b
  c = b
  do i = 1, rounds
    call triad((length), a, b, c)
    call naive((side), a, b, c)
    call blocked((side), a, b, c)
    call stencil((side), a, b)
    call gather((length), a, b, place)
    call carried((length), a, b)
  end do
  print '(f0.6)', a(1000)
end
