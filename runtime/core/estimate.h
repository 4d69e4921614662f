/* Turns a thread's nodes into exclusive amounts, sharing out what untimed nodes did not measure. */
#pragma once

#include "runtime/core/thread.h"

struct prof_figures {
    const struct prof_node *node;
    uint64_t calls;
    uint32_t parent, flags;
    /* For the sharing: a node's group is known by its topmost member, which holds the totals. */
    uint32_t group;
    bool has_untimed_recursion, is_shared;
    double weight, group_weight, group_guess;
    struct {
        double amount, group_amount;
    } metrics[];
};

struct prof_estimate {
    char *memory;
    size_t stride, count;
};

static inline struct prof_figures *profrt_figures(const struct prof_estimate *estimate,
                                                  size_t index)
{
    return (struct prof_figures *)(estimate->memory + index * estimate->stride);
}

/* Takes the figures of a thread, which may be running. `pending` ticks, not yet charged, go to
   `current`, which may be NULL. False when memory has run out. Async-signal-safe. */
bool profrt_estimate(struct prof_estimate *estimate, const struct prof_thread *thread,
                     const struct prof_node *current, int64_t pending);
void profrt_estimate_free(struct prof_estimate *estimate);
