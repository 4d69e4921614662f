/* Parts the time in collectives into waiting and transfer. */
#pragma once

#include "analysis/analyses/mpi.h"

/* Fills `waits` of a finished summary, and the `waiting` of its total, ranks and routines. */
void mpi_find_waiting(struct mpi_summary *summary, struct run *run);
