/* Keeps the cost of probes to a small part of a thread's time, in two steps. First a call path
   stops reading the clock. Then a routine is muted: its calls are counted, but not by path. */
#pragma once

#include "runtime/probe/probe.h"
#include "runtime/record/record.h"
#include "runtime/record/tree.h"

enum {
    CALLS_BETWEEN_REVIEWS = 64,
    CALLS_BETWEEN_SITE_REVIEWS = 256,
};

void profrt_throttle_start_thread(struct prof_thread *thread);

/* Called on every CALLS_BETWEEN_REVIEWS-th timed call of a node. */
void profrt_review_timing(struct prof_thread *thread, struct prof_node *node);

/* Called after every CALLS_BETWEEN_SITE_REVIEWS-th entry that a count lets through. `address` is
   any in the routine's module. */
void profrt_review_path_counting(struct prof_thread *thread, __prof_count *count, uint64_t key,
                                 const void *address);
