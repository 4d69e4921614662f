/* The flat profile over many threads: totals, and how each figure is spread. One pass. */
#pragma once

#include "analysis/model/profile.h"
#include "analysis/model/selection.h"

/* Over all the threads that measured the metric; one that never was in the region counts as 0. */
struct spread {
    double total, mean, min, max, deviation;
    double min_present;          /* among the threads that were in the region */
    const struct thread *holder; /* of the maximum */
};

struct region_total {
    uint32_t region;
    uint32_t flags;   /* enum figure_flag */
    uint32_t threads; /* that were in the region */
    double asleep;    /* seconds of its exclusive time, over all threads */
    struct spread calls, child_calls;
    struct metric_total {
        struct spread exclusive, inclusive;
        uint32_t threads;
    } * metrics; /* indexed by the run's metrics */
};

struct totals {
    size_t thread_count;
    size_t threads_with[MAX_RUN_METRICS], runtime_threads_with[MAX_RUN_METRICS];
    double whole[MAX_RUN_METRICS]; /* the sum of all exclusive amounts */
    uint64_t timed_calls, untimed_calls;
    struct probing probing;
    LIST_OF(struct region_total) regions; /* in order of first appearance */
    LIST_OF(struct event) events;         /* one for each name */
    LIST_OF(uint32_t) position_of_region;
    struct index event_index;
};

struct totals totals_of(struct run *run, const thread_list *threads);

/* The same with each process as one: its threads are added up, and the first stands as `holder`.
   A process's threads must be next to each other in the list. */
struct totals totals_by_process(struct run *run, const thread_list *threads);

/* The steps of totals_of, for a shared pass. Start with zeroed totals. */
void totals_add(void *state, const struct thread *thread, const struct profile *profile);
void totals_finish(struct totals *totals, const struct run *run);

/* NULL if no thread was in the region. */
const struct region_total *totals_find(const struct totals *totals, uint32_t region);

/* The regions' totals, from the largest exclusive amount down. The caller frees the array. */
const struct region_total **totals_by_exclusive(const struct totals *totals, size_t metric);
void totals_free(struct totals *totals);

/* The part of the slowest thread's amount that even sharing would save, from 0 to 1. */
double spread_imbalance(const struct spread *spread);
