/* libprof-mpi defines the routines of every version of MPI. A program that is built for several,
   as mpi4py's wheels are, tests weak references to the newer ones, and must find what it would have
   found without prof. */
#include "runtime/format/scan.h"
#include "runtime/interpose/rebind.h"
#include "runtime/mpi/entry.h"

static mpi_finder *find_hidden;

static void *null_if_missing(const struct reference *reference)
{
    return reference->is_weak && scan_has_prefix(reference->symbol, "MPI_") &&
                   !find_hidden(reference->symbol)
               ? NULL
               : reference->target;
}

__attribute__((visibility("default"))) void profrt_mpi_hide_missing(mpi_finder *find)
{
    find_hidden = find;
    profrt_rebind_each(null_if_missing);
}
