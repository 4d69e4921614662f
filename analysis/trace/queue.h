/* A priority queue that yields the earliest time first. */
#pragma once

#include <stdint.h>

#include "instrumentor/support/memory.h"

struct queued {
    int64_t time;
    uint64_t detail;
    uint32_t subject;
};

typedef LIST_OF(struct queued) time_queue;

void queue_push(time_queue *queue, struct queued item);

/* The queue must not be empty. */
struct queued queue_pop(time_queue *queue);
