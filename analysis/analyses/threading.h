/* How well threads were used: work beside waiting, the waits by cause and by place, the balance of
   each parallel region, and serial time. Times are in seconds, summed over threads unless noted. */
#pragma once

#include "analysis/model/profile.h"
#include "analysis/model/selection.h"
#include "runtime/format/constructs.h"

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
    double waiting, waiting_by_cause[WAIT_CAUSE_COUNT];
    /* Of each process's threads, summed over the processes. */
    double mean_work, most_work;
    /* The part of the busiest thread's work that even sharing would save, from 0 to 1. */
    double imbalance;
};

struct threading {
    size_t thread_count, process_count;
    uint32_t widest_team; /* 0 without OpenMP */
    double work;          /* all but these waits, so MPI and I/O too */
    double waiting, waiting_by_cause[WAIT_CAUSE_COUNT];
    /* A first thread's time outside and inside parallel regions: means over the processes that have
       regions. */
    double serial, parallel;
    LIST_OF(struct parallel_region) regions; /* the longest first */
    LIST_OF(struct wait_site) waits;         /* the longest first; idle time is not among them */
};

struct threading threading_of(struct run *run, const thread_list *threads);

/* The same with another metric's amounts in place of the times. */
struct threading threading_in(struct run *run, const thread_list *threads, size_t metric);
void threading_free(struct threading *threading);

/* NO_CONSTRUCT for any other region. */
enum construct construct_of(const struct region *region);

/* Such as "locks and critical sections". */
const char *wait_cause_name(enum wait_cause cause);
