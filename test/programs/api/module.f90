program with_module
  use prof
  implicit none
  character(len=40) :: padded = 'padded'
  integer(prof_handle) :: timer, event
  integer :: i
  call prof_timer_create(timer, 'handle')
  call prof_event_create(event, 'value')
  call prof_phase_start('solve')
  do i = 1, 3
    call prof_dynamic_phase_start('step')
    call prof_start(padded)
    call prof_timer_start(timer)
    call prof_param('n', i)
    call prof_timer_stop(timer)
    call prof_stop('padded')
    call prof_dynamic_phase_stop('step')
  end do
  call prof_phase_stop('solve')
  call prof_event('value', 1)
  call prof_event('value', 2.0)
  call prof_event('value', 3d0)
  call prof_event_record(event, 4_prof_handle)
  call prof_context_event('here', 5)
  call prof_metadata('mesh', padded)
end program with_module
