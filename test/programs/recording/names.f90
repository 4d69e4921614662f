! The API from Fortran, and TAU's subroutines. The arguments are AXIS N.
program names
  use prof
  implicit none
  character(len=32) :: axis, argument
  character(len=80) :: name
  integer(prof_handle) :: handle
  integer :: count, i, digit, tau_handle(2)

  call get_command_argument(1, axis)
  call get_command_argument(2, argument)
  read (argument, *) count
  name = 'name_000000_x'
  do i = 1, count
    do digit = 0, 5
      name(11 - digit:11 - digit) = achar(48 + mod(i / 10**digit, 10))
    end do
    select case (axis)
    case ('named_timers')
      call prof_start(name)
      call prof_stop(name)
    case ('handle_timers')
      call prof_timer_create(handle, name)
      call prof_timer_start(handle)
      call prof_timer_stop(handle)
    case ('dynamic_phases')
      call prof_dynamic_phase_start('step')
      call prof_dynamic_phase_stop('step')
    case ('events')
      call prof_context_event(name, i)
    case ('facts')
      call prof_metadata(name, 'value')
    case ('tau_timers')
      call tau_profile_timer_dynamic(tau_handle, name)
      call tau_profile_start(tau_handle)
      call tau_profile_stop(tau_handle)
    case ('tau_iterations')
      call tau_phase_dynamic_iter(i, tau_handle, 'step')
      call tau_phase_start(tau_handle)
      call tau_phase_stop(tau_handle)
    case default
      stop 2
    end select
  end do
end program names
