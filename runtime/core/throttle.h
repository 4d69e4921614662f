/* Decides which nodes stop reading the clock. */
#pragma once

#include "runtime/core/thread.h"

enum {
    CALLS_BETWEEN_REVIEWS = 64
};

void profrt_throttle_start_thread(struct prof_thread *thread);

/* Called on every CALLS_BETWEEN_REVIEWS-th timed call of a node. */
void profrt_throttle_review(struct prof_thread *thread, struct prof_node *node);

/* What reading the clock and the counters adds to a call, in ticks; 0 before any review. */
int64_t profrt_timed_call_ticks(void);
