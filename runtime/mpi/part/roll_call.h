/* Finds out whether every rank is measured, without a message: a plain rank would never answer one,
   and might take it for the program's. It needs nothing from the launcher. */
#pragma once

#include "runtime/mpi/part/node.h"

/* Before the real MPI_Init, which no rank leaves until all have entered it. An MPI that does not
   wait so may get a verdict that lacks ranks, but never one that counts a plain rank. */
void profrt_mpi_sign_roll(void);

/* After it. */
struct roll_verdict profrt_mpi_call_roll(void);

/* With MPI_COMM_WORLD, settles what the verdict leaves open. If it is true on one rank, it is on
   all. */
bool profrt_mpi_all_are_measured(const struct roll_verdict *verdict);
