/* Gives what has passed since the last reading to a node. */
#pragma once

#include "runtime/record/record.h"
#include "runtime/record/tree.h"

static inline void profrt_charge(struct prof_thread *thread, struct prof_node *node, int64_t now)
{
    /* Not so if a signal handler's probes ran after `now` was read. */
    int64_t elapsed = now - thread->last_ticks;
    if (LIKELY(elapsed > 0)) {
        thread->last_ticks = now;
        node->amounts[0] += elapsed;
    }
}

/* The same with the counters, pauses and the timeline. */
void profrt_charge_fully(struct prof_thread *thread, struct prof_node *node);

/* After a call of `node` has been counted, and the time before it charged. */
static inline void profrt_note_call(struct prof_thread *thread, struct prof_node *node)
{
    if (UNLIKELY(node->calls <= 1 || node->flags & NODE_WATCHED) && thread->note_call)
        thread->note_call(thread, node);
}

/* Charges the time so far to the current node, then makes `node` current, counting no call. */
void profrt_move_to(struct prof_thread *thread, struct prof_node *node);

/* What reading the clock and the counters adds to a call, in ticks; 0 until it has mattered. */
extern _Atomic int64_t profrt_timed_call_ticks;
