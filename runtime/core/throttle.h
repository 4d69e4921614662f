/* Keeps the cost of probes to a small part of a thread's time, in two steps. First a call path
   stops reading the clock. Then a routine is muted: its calls are counted, but not by path. */
#pragma once

#include "runtime/core/map.h"
#include "runtime/core/tree.h"
#include "runtime/probe/probe.h"

enum {
    CALLS_BETWEEN_REVIEWS = 64,
    CALLS_BETWEEN_SITE_REVIEWS = 256,
};

/* A thread's. */
struct prof_budget {
    int64_t timing_credit, credit_ticks;
    int64_t
        paths_paid_until; /* the moment by which the run will have earned what paths have cost */
    unsigned overdrafts;  /* reviews that found it overspent, and could mute nothing */
    struct prof_map sites;
};

void profrt_throttle_start_thread(struct prof_thread *thread);

/* Called on every CALLS_BETWEEN_REVIEWS-th timed call of a node. */
void profrt_review_timing(struct prof_thread *thread, struct prof_node *node);

/* Called after every CALLS_BETWEEN_SITE_REVIEWS-th entry that a count lets through. `address` is
   any in the routine's module. */
void profrt_review_path_counting(struct prof_thread *thread, __prof_count *count, uint64_t key,
                                 const void *address);

/* What reading the clock and the counters adds to a call, in ticks; 0 before any review. */
int64_t profrt_timed_call_ticks(void);
