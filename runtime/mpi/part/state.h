/* Where the job stands. job.c changes it, and the rest of the part reads it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct mpi_job {
    bool is_running; /* it has a world or a session */
    bool has_world;  /* between MPI_Init and MPI_Finalize */
    bool is_joined;  /* all ranks are measured, and have yet to gather */
    bool has_concurrent_calls;
    _Atomic bool may_survive_errors; /* the program has set an error handler */
    /* Rank 0's choices, since the ranks must agree on them. */
    bool adds_barriers, aligns_clocks;
    uint64_t identity;
};

extern struct mpi_job profrt_mpi_job;
