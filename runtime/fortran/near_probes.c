/* A private copy of the two hottest probes, for each program or library that calls them. Reaching
   the runtime's copy through the PLT would cost half as much again. */
#include "runtime/fortran/routines.h"

#pragma GCC visibility push(hidden)

FORTRAN_SUBROUTINE(prof0enter, prof_frame *frame, const uint64_t *key, const char *site)
{
    enter_routine(frame, *key, site);
}

FORTRAN_SUBROUTINE(prof0exit, const prof_frame *frame)
{
    exit_routine(*frame);
}
