! With `grid` from a module in another file, the first line of `fill` may be a statement function.
subroutine fill(i)
  use grids
  twice(j) = 2 * j
  grid(i) = twice(i)
  if (i > 1) return
  call inner
contains
  subroutine inner
    print *, grid
  end subroutine
end subroutine

program ambiguous
  call fill(2)
  call fill(1)
  call fill(3)
end
