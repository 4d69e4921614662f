module tables
  implicit none
  private
  public :: width, offsets, point, field, hits, record, made, lookup, twice
  integer, parameter :: width = 3
  integer :: offsets(4, 4) = 2, hits = 0
  real :: point(width) = 1, twice(2) = 0
  real, allocatable :: field(:)
  type record
    character(3) :: tag = "'()"
    integer :: cells(9) = 5
  contains
    procedure, nopass :: find => lookup
  end type
  type(record) :: made
contains
  integer function lookup(i)
    integer, intent(in) :: i
    integer :: j
    lookup = sum([(j, j=1, i)])
  end function
end module
