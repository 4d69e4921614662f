! Each array has its own size. `sparse` is a quarter touched, and `unused` not at all.
module fields
  real(8) :: pressure(2500000)
  real(8) :: unused(5000000)
  type mesh
    real(8), allocatable :: nodes(:, :)
  end type
  type(mesh) :: meshes(2)
contains
  subroutine make(n, array)
    real(8), allocatable :: array(:)
    allocate(array(n), source=1d0)
  end subroutine
end module

subroutine ends(n, x)
  integer :: n
  real(8) :: x(n)
  x(1) = x(1) + x(n)
end subroutine

subroutine fill_common
  real(8) :: u(1000000), v(1500000)
  common /state/ u, v
  u = 1
  v = 2
end subroutine

subroutine automatic(n)
  integer :: n
  real(8) :: work(n)
  work = 1
  call ends(n, work)
end subroutine

program variables
  use fields
  real(8), allocatable :: first(:), second(:), sparse(:), early(:), matrix(:, :), through_helper(:)
  integer :: i, k, status
  allocate(early(100000))
  deallocate(early)
  allocate(first(3000000), & ! a comment, with (brackets
           second(4000000), stat=status)
  if (status == 0) allocate(sparse(8000000))
  do i = 1, 2
    allocate(meshes(i)%nodes(3, 250000), source=1d0)
  end do
  allocate(matrix(1000, 1000), source=1d0)
  call make(250000, through_helper)
  first = 1
  second = 2
  sparse(:2000000) = 3
  pressure = 4
  call fill_common
  call automatic(700000)
  do k = 1, 40
    do i = 1, 1000
      call ends(1000, matrix(i, :))
    end do
  end do
  print *, first(9) + second(9) + sparse(9) + pressure(9) + unused(1) + matrix(1, 1) + through_helper(9)
  deallocate(first, second, sparse)
end program
