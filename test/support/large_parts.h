/* Makes runs in which the records of one optional part are large. Each has `main`, which calls
   `sites` routines, named routine_0 and so on; the part's records are under each of those. */
#pragma once

struct large_run {
    int ranks, threads, sites;
};

/* Each routine launches a kernel of its own and a copy, on a stream of its own. */
void generate_gpu_run(const char *directory, struct large_run size);

/* Each has a parallel region with a loop and a barrier. Every thread has a timeline. */
void generate_openmp_run(const char *directory, struct large_run size);

/* Each has a timed nest of two loops. Makes a counting run, a timed run after it, ceilings, and the
 * program whose notes they refer to, all in `directory`. Needs objcopy. */
void generate_loop_runs(const char *directory, struct large_run size);

/* Each calls MPI_Allreduce on a communicator of a size of its own, and every rank sends to every
   other: 1 + `to` bytes in one message, and as much again from rank 0. */
void generate_traffic_run(const char *directory, struct large_run size);
