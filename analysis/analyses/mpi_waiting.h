/* The part of mpi_summary_finish that parts waiting from transfer. */
#pragma once

#include "analysis/analyses/mpi.h"

/* Fills `waits`, and the `waiting` of each rank and routine. */
void mpi_find_waiting(struct mpi_summary *summary, struct run *run);
