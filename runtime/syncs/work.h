/* Finds where a thread's time has gone since it was last asked, at no cost to the probes. */
#pragma once

#include "runtime/record/record.h"
#include "runtime/record/tree.h"

/* Starts zeroed. */
struct work_reader {
    struct seen_node {
        int64_t ticks;
        const struct prof_node *node; /* NULL until it first has time */
        uint32_t next;                /* in a ring of those that have */
    } * seen;                         /* by a node's index */
    uint32_t capacity, cursor, ring_size;
    int64_t read_until;
    const struct prof_node *last_call;
};

/* Writes 1 + the index and the ticks of each node that has gained time, leaving out the last
   `call_ticks` of `call`, and then 0. Returns the end, or NULL if it would not fit. */
unsigned char *profrt_put_work(struct work_reader *reader, struct prof_thread *thread,
                               const struct prof_node *call, int64_t call_ticks, unsigned char *out,
                               const unsigned char *limit);
