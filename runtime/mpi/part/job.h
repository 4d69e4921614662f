/* The life of the job: the ranks join one run at MPI_Init, and gather one file at MPI_Finalize. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct mpi_job {
    bool is_running; /* between MPI_Init and MPI_Finalize */
    bool is_joined;
    bool has_concurrent_calls;
    /* Rank 0's choices, since the ranks must agree on them. */
    bool adds_barriers, aligns_clocks;
    uint64_t identity;
};

extern struct mpi_job profrt_mpi_job;

/* After the real MPI_Init and before the real MPI_Finalize. Each acts once, however many bindings
   the call passes through. */
void profrt_mpi_begin_job(void);
void profrt_mpi_end_job(void);

void profrt_mpi_abort_job(int code);
