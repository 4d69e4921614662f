! Prints the nanoseconds that a call of an empty routine in another file takes.
program call_costs
  implicit none
  integer(8) :: start, finish, rate, best
  integer :: calls, round, i
  character(20) :: argument
  call get_command_argument(1, argument)
  read (argument, *) calls
  best = huge(best)
  do round = 1, 20
    call system_clock(start, rate)
    do i = 1, calls
      call empty
    end do
    call system_clock(finish)
    best = min(best, finish - start)
  end do
  print '(f0.3)', 1d9 * best / rate / calls
end program
