/* With a static MPI the generated entries already point at its profiling names. */
#include "runtime/mpi/entry.h"

mpi_handler *profrt_mpi_resolve(struct mpi_entry *entry, const struct mpi_symbol *symbol)
{
    return profrt_mpi_prepare(entry, symbol);
}
