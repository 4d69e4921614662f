/* Tells a call that the program makes from a callback, such as an error handler, from one that MPI
   makes of itself. */
#pragma once

#include "runtime/mpi/entry.h"
#include "runtime/record/region.h"

extern mpi_owner_test *profrt_mpi_owns;

/* For a call of `inner` during `outer`, which will return to `caller`. */
bool profrt_mpi_is_from_callback(uintptr_t caller, const struct prof_region *outer,
                                 const struct prof_region *inner);
