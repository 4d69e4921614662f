/* Finds out whether every rank is measured, without a message: a plain rank would never answer one,
   and might take it for the program's. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/format/run_name.h"

/* The same on all ranks that share the roll's directory. */
struct roll_verdict {
    bool has_all;
    uint64_t identity; /* of the rank that gave it; 0 if there was no roll */
    char run[RUN_NAME_SIZE];
};

/* Before the real MPI_Init, which no rank leaves until all have entered it. An MPI that does not
   wait so may get a verdict that lacks ranks, but never one that counts a plain rank. */
void profrt_mpi_sign_roll(void);

/* After it. If `has_all` is true on one rank, it is on all. */
struct roll_verdict profrt_mpi_call_roll(void);

/* For a verdict that lacks ranks, perhaps because their hosts share no directory. It needs
   MPI_COMM_WORLD. If it is true on one rank, it is on all. */
bool profrt_mpi_call_roll_again(void);

/* Once every rank has called the roll, or as this one ends. Only the rank that gave the verdict
   acts, unless this one takes the job down with it. Async-signal-safe. */
void profrt_mpi_remove_roll(bool ends_job);
