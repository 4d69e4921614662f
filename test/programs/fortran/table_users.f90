! What is trivial here depends on the declarations in tables.f90.
module users
  use tables, table => offsets, other => twice
contains
  integer function small_index(i, j)
    small_index = (table(i, j) - 1) * 4 + made%cells(i)
  end function
  subroutine small_update
    real :: step(width)
    step = 1
    point = point + step
    hits = hits + 1
  end subroutine
  subroutine large_fill
    field = 0
  end subroutine
  integer function large_call(i)
    large_call = lookup(i)
  end function
  integer function large_binding(i)
    large_binding = made%find(i)
  end function
  subroutine large_renamed
    twice(x) = 2 * x
    print *, twice(1.)
  end subroutine
end module

subroutine large_only(i)
  use tables, only: cell => offsets
  point(x) = 2 * x
  cell(i, i) = lookup(i)
  print *, point(2.), cell(i, i)
end subroutine

function lookup(i)
  lookup = -i
end function

program table_users
  use users
  allocate (field(10))
  call small_update
  call large_fill
  call large_renamed
  call large_only(1)
  print *, small_index(1, 2), large_call(2), large_binding(3), hits
end program
