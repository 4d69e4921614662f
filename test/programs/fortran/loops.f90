! Every way out of a loop. `after` is called once after each, and so must never be a loop's child.
module ways
  implicit none
  integer :: k = 0
contains
  subroutine after
    print '(i0)', k
  end subroutine

  subroutine counted(n)
    integer, intent(in) :: n
    integer :: i, j
    do i = 1, n
      do j = 1, 3
        k = k + j
      end do
    end do
    call after
  end subroutine

  subroutine by_exit
    integer :: i
    outer: block
      do i = 1, 10
        if (i == 4) exit outer
      end do
    end block outer
    call after
  end subroutine

  subroutine by_goto
    integer :: i, rounds
    rounds = 0
10  do i = 1, 10; if (i == 2 .and. rounds == 0) goto 20; if (i == 3) go to (10, 30), rounds
      if (i == 2) rounds = rounds + 1
    end do
20  rounds = 1
    goto 10
30  call after
  end subroutine

  subroutine by_return
    do while (.true.)
      k = k + 1
      if (mod(k, 5) == 0) return
    end do
  end subroutine

  subroutine by_end_of_file
    character(len=4) :: text(2) = ['1   ', '    ']
    integer :: i, n
    do i = 1, 2
      read (text(i), *, end=10) n
    end do
10  call after
  end subroutine

  subroutine at_once(x)
    real, intent(out) :: x(:)
    integer :: i
    do concurrent (i = 1:size(x))
      x(i) = i
    end do
    call after
  end subroutine
end module

program loops
  use ways
  real :: x(5)
  call counted(7)
  call counted(0)
  call by_exit
  call by_goto
  call by_return
  call by_end_of_file
  call at_once(x)
end
