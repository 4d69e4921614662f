! Wrappers of the manual timers must not get probes, or the timers would end with them.
module clocks
  use prof
  implicit none
contains
  subroutine tick(name)
    character(*), intent(in) :: name
    call prof_start(name)
  end subroutine

  subroutine tock(name)
    character(*), intent(in) :: name
    call prof_stop(name)
  end subroutine

  subroutine begin_solving
    call tick('solving')
  end subroutine

  subroutine toggle(on)
    logical, intent(in) :: on
    if (on) then
      call prof_start('toggled')
    else
      call prof_stop('toggled')
    end if
  end subroutine

  subroutine balanced(early)
    logical, intent(in) :: early
    call tick('inner')
    if (early) then
      call tock("inner")
      return
    end if
    call tock('inner')
  end subroutine
end module

program timers
  use clocks
  call begin_solving
  call balanced(.true.)
  call balanced(.false.)
  call tock('solving')
  call toggle(.true.)
  call balanced(.false.)
  call toggle(.false.)
end
