! Prints the least CPU time, in nanoseconds, of one round of the work that its argument names.
program costs
  use prof
  implicit none
  integer, parameter :: rounds = 500000
  character(len=20) :: work
  integer(prof_handle) :: timer, event
  double precision :: start, finish, least = huge(1d0)
  double precision, allocatable, volatile :: field(:)
  integer :: try, i
  call get_command_argument(1, work)
  call prof_timer_create(timer, 'handle')
  call prof_event_create(event, 'handle')
  do try = 1, 10
    call cpu_time(start)
    select case (work)
    case ('handle')
      do i = 1, rounds
        call prof_timer_start(timer)
        call prof_timer_stop(timer)
      end do
    case ('named')
      do i = 1, rounds
        call prof_start('exchange halo')
        call prof_stop('exchange halo')
      end do
    case ('event')
      do i = 1, rounds
        call prof_event('message size', dble(i))
      end do
    case ('event-handle')
      do i = 1, rounds
        call prof_event_record(event, dble(i))
      end do
    case ('heap')
      do i = 1, rounds
        allocate (field(8))
        deallocate (field)
      end do
    end select
    call cpu_time(finish)
    least = min(least, (finish - start) * 1d9 / rounds)
  end do
  print '(f0.3)', least
end program
