program units
  implicit none
  integer(4) :: field(25000) = 1
  call save_field()
  open (11, file='field.bin', form='unformatted')
  read (11) field
  close (11)
  open (12, file='unclosed.txt')
  write (12, '(a)') 'left to exit'
contains
  subroutine save_field()
    open (10, file='field.bin', form='unformatted')
    write (10) field
    close (10)
  end subroutine
end program
