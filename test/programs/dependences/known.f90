! Loops with known answers. After "=>" come the verdict and a text that the report must have.
module fields
  implicit none
  integer, parameter :: n = 500
  type particle
    real(8) :: x, v, m, q
  end type
  type link
    type(link), pointer :: next => null()
    real(8) :: value = 1
  end type
  real(8) :: energy = 0, shared(4)
contains
  pure real(8) function smooth(x)
    real(8), intent(in) :: x
    smooth = x / (1 + abs(x))
  end function

  type(particle) function pushed(p)
    type(particle), intent(in) :: p
    pushed = particle(p%x + p%v, p%v, p%m, p%q)
  end function

  subroutine split(x, parts)
    real(8), intent(in) :: x
    real(8), intent(out) :: parts(2)
    parts = [x, -x]
  end subroutine

  subroutine through_shared(x)
    real(8), intent(inout) :: x
    call split(x, shared)
    x = shared(1) - shared(2)
  end subroutine

  subroutine relax(u, w, m)
    integer, intent(in) :: m
    real(8), intent(inout) :: u(m, m), w(:, :)
    integer :: i, j
    do j = 2, m - 1 ! => independent !$omp parallel do
      do i = 2, m - 1 ! => independent
        w(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) / 4
      end do
    end do
    do j = 2, m - 1 ! => carried flow dependence on u, distance 1
      do i = 2, m - 1 ! => carried flow dependence on u, distance 1: written at line 47, then read at line 47
        u(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) / 4
      end do
    end do
  end subroutine

  subroutine columns(u, m)
    integer, intent(in) :: m
    real(8), intent(inout) :: u(4, *)
    integer :: j
    do j = 2, m ! => carried flow dependence on u
      u(:, j) = u(:, j - 1)
    end do
  end subroutine

  subroutine intrinsics(m)
    integer, intent(in) :: m
    real(8) :: blocks(m, m, 6), turn(m, m), t
    character(len=8) :: words(6)
    integer :: i, j, whole, at(6)
    blocks = 1; turn = 0.25; words = 'ab'; whole = 0
    do i = 1, 6 ! => independent
      blocks(:, :, i) = matmul(blocks(:, :, i), turn)
      at(i) = len_trim(words(i)) + sum(maxloc(blocks(:, :, i)))
    end do
    do i = 2, 6 ! => carried flow dependence on blocks
      blocks(:, :, i) = matmul(blocks(:, :, i - 1), turn)
    end do
    do i = 2, 6 ! => carried flow dependence on words
      words(i)(len_trim(words(i - 1)) + 1:) = 'c'
    end do
    do i = 1, 6 ! => carried flow dependence on whole
      whole = whole + (at(i) * mod(i, 2) - 2.5)
    end do
    do j = 1, 2 ! => carried flow dependence on at
      if (j > 2) t = 1
      do i = 1, 6 ! => independent private(t)
        if (mod(i, 2) == 0) then
          t = i
          at(i) = at(i) + t
        end if
      end do
    end do
    print *, whole, words(6), blocks(1, 1, 6)
  end subroutine
end module

program known
  use fields
  implicit none
  real(8) :: a(n), b(n), u(30, 30), w(30, 30), row(30), pair(2), t, s, most, old, force(3), q
  real(8), allocatable :: room(:)
  type(particle) :: p(n)
  type(link), target :: links(5)
  type(link), pointer :: at
  integer :: i, j, k, order(n), bins(8)
  logical :: any_large
  q = 0; u = 1; w = 0; s = 0; most = 0; old = 0; bins = 0; force = 0; any_large = .false.
  do i = 1, n ! => independent
    a(i) = mod(i, 7)
    order(i) = mod(7 * i, n) + 1
    p(i) = particle(0, 1, 1, 1)
  end do
  do i = 1, n ! => independent private(t)
    t = smooth(a(i))
    b(order(i)) = t * t
  end do
  do j = 1, 30 ! => independent private(i, row)
    do i = 1, 30 ! => independent
      row(i) = u(i, j) + i
    end do
    do i = 2, 30 ! => independent
      u(i, j) = row(i) - row(i - 1)
    end do
  end do
  do i = 1, n ! => independent private(pair)
    call split(a(i), pair)
    b(i) = b(i) + pair(2)
  end do
  do i = 1, n ! => independent private(room)
    allocate (room(3))
    room = a(i)
    b(i) = sum(room)
    deallocate (room)
  end do
  do i = 1, n ! => independent
    p(i) = pushed(p(i))
  end do
  do concurrent (i = 1:n) ! => independent
    b(i) = b(i) + 1
  end do
  do 10 i = 1, n ! => reduction reduction(+:s)
    s = s + a(i) * b(i)
10 continue
  do i = 1, n ! => reduction reduction(max:most) reduction(.or.:any_large)
    most = max(most, abs(b(i)))
    any_large = any_large .or. a(i) > 5
  end do
  do i = 1, n ! => reduction reduction(+:energy)
    if (a(i) > 1) energy = energy + p(i)%m * p(i)%v**2
  end do
  do i = 1, n ! => reduction reduction(+:bins)
    k = mod(order(i), 8) + 1
    bins(k) = bins(k) + 1
  end do
  do i = 1, n ! => reduction reduction(+:force)
    force = force + a(i) * [1, 2, 3]
  end do
  do i = 1, n ! => carried flow dependence on old
    b(i) = a(i) - old
    old = a(i)
  end do
  do i = n - 2, 1, -1 ! => carried flow dependence on a, distance 2
    a(i) = a(i + 2) / 2
  end do
  do i = 1, n - 1 ! => carried anti dependence on b, distance 1
    b(i) = b(i) + b(i + 1)
  end do
  do i = 2, n ! => carried flow dependence on p
    p(i) = pushed(p(i - 1))
  end do
  do i = 1, n ! => carried a copy for each thread
    call through_shared(a(i))
  end do
  do i = 1, n ! => carried flow dependence on most
    if (b(i) + 99 > most) then
      most = b(i) + 99
      k = i
    end if
  end do
  do i = 1, n ! => carried may leave the loop at line 177
    if (a(i) < -1) exit
  end do
  do i = 1, 2 ! => carried I/O
    print *, order(i)
  end do
  do i = 1, n ! => carried keeps a state
    call random_number(t)
    if (t > 2) b(i) = 0
  end do
  do i = 1, 4 ! => independent
    links(i)%next => links(i + 1)
  end do
  at => links(1)
  do i = 1, 4 ! => carried flow dependence on at
    b(i) = at%value
    at => at%next
  end do
  do while (s > 1) ! => carried flow dependence on s
    s = s / 2
  end do
  i = 1
  do while (i <= n) ! => independent a plain counted loop
    b(i) = b(i) + 1
    i = i + 2
  end do
  call relax(u, w, 30)
  call columns(w, 200)
  call intrinsics(40)
  print '(es12.5)', s + most + energy + sum(a) + sum(b) + sum(u) + sum(w) + p(n)%x + bins(2) + force(3) + k
  do i = 1, n ! => reduction reduction(+:q)
    q = q + p(i)%q
  end do
  do i = 1, n ! => carried flow dependence on any_large
    any_large = any_large .and. (a(i) > 5 .or. .not. any_large)
  end do
  print *, any_large, q
end program
