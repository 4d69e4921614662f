! What gfortran's probes count in; see runtime/probe/probe.h. Only its module file is used: each
! object defines the two arrays for itself, in its assembly preface. A file that takes them from
! here needs no OpenMP to have thread-local counts.
module prof0probes
  use, intrinsic :: iso_c_binding, only: prof0address => c_loc, prof0kind => c_int64_t
  implicit none
  integer(prof0kind), target, bind(c, name="__prof_counts") :: prof0counts(65536)
  integer(prof0kind), target, bind(c, name="__prof_table") :: prof0table(0:131071)
  integer(prof0kind), bind(c, name="__prof_offsets") :: prof0offsets(0:95)
  integer(prof0kind), bind(c, name="__prof_own_table") :: prof0number
  !$omp threadprivate(prof0counts, prof0offsets)

  ! A pure procedure may change a count only through a pointer that it has made itself.
  type prof0pointer
    sequence
    integer(prof0kind), pointer :: count
  end type
end module
