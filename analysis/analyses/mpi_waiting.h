/* The part of mpi_summary_finish that parts waiting from transfer. */
#pragma once

#include "analysis/analyses/mpi.h"

/* Fills `waits`, and the `waiting` of each rank and routine. */
void mpi_find_waiting(struct mpi_summary *summary, const struct run *run);

/* NULL if the region is no MPI routine that was called. */
struct mpi_routine *mpi_find_routine(const struct mpi_summary *summary, uint32_t region);
