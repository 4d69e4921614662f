/* Where threads waited, the balance of each parallel region, and serial time. Times are in seconds,
 * summed over threads unless noted. */
#pragma once

#include "analysis/analyses/activity.h"
#include "analysis/model/pass.h"

/* One kind of wait in one routine. */
struct wait_site {
    uint32_t region;  /* of KIND_WAIT */
    uint32_t routine; /* the nearest routine above it, or NONE */
    enum wait_cause cause;
    uint64_t calls;
    uint32_t threads;
    double time;
};

/* A region nested in another has figures of its own, which the outer one's leave out. */
struct parallel_region {
    uint32_t region;
    uint32_t routine;   /* the nearest routine above it, or NONE */
    uint64_t instances; /* times that a team was started */
    uint32_t threads;   /* the most that took part in one process */
    double elapsed;     /* on the threads that started it, nested regions included */
    double work;
    double waiting;
    /* Of each process's threads, summed over the processes. */
    double mean_work, most_work;
    /* The part of the busiest thread's work that even sharing would save, from 0 to 1. */
    double imbalance;
};

struct threading {
    size_t thread_count, process_count;
    uint32_t widest_team; /* 0 without OpenMP */

    /* A first thread's time outside and inside parallel regions: means over the processes that have
       regions. */
    double serial, parallel;
    LIST_OF(struct parallel_region) regions; /* the longest first */
    LIST_OF(struct wait_site) waits;         /* the longest first; idle time is not among them */
};

/* For a shared pass. The amounts are those of one metric. Finishing frees the visitor's state. */
struct visitor threading_begin(const struct run *run, size_t metric);
struct threading threading_finish(struct visitor visitor);
void threading_free(struct threading *threading);

/* Has the run OpenMP constructs, or waits between threads? */
bool has_threading(const struct run *run);

/* By region: is it a Kokkos kernel that stands for a parallel region? The caller frees it. */
bool *kernels_with_teams(const struct run *run, const struct profile *profile);
