/* What one run measured in each loop. A loop's figures include the routines that it calls and the
   threads that it starts, but not other timed loops, MPI, I/O or waiting. */
#pragma once

#include "analysis/loops/count_metrics.h"
#include "analysis/loops/mix.h"
#include "analysis/model/profile.h"

struct loop_figures {
    uint32_t region;
    uint32_t routine; /* that holds it, or NONE */
    uint32_t threads; /* that spent time in it */
    bool is_time_estimated;
    uint64_t entries;
    struct event trips;       /* its count is 0 if they are not known */
    double seconds;           /* summed over the threads */
    double running_seconds;   /* less the share in which it waited for a processor */
    double inclusive_seconds; /* with the timed loops within it */
    uint32_t outer;           /* the region of the timed loop that first called it; or NONE */
    uint32_t inner_count;     /* of the loops that it is `outer` to */
    /* NAN if not counted on every thread. PAPI gives only `flops` and COUNTED_SINGLE. */
    double flops, counts[COUNTED_KINDS];
    double memory_misses; /* by PAPI; or NAN */
    uint64_t samples;
    double stalls[STALL_KINDS]; /* the seconds of those */
};

struct run_loops {
    enum count_source source;
    double seconds; /* of all the threads' computing, in loops or not */
    LIST_OF(struct loop_figures) loops;
    struct index by_name;
};

struct run_loops run_loops_of(struct run *run);
void run_loops_free(struct run_loops *loops);

/* The figures for a loop of another run; NULL if there are none. */
const struct loop_figures *run_loops_find(const struct run_loops *loops, const struct region *loop);

bool has_timed_loops(const struct run *run);
