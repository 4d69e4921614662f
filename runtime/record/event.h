/* Atomic events: statistics of a named value, for a thread or for one of its call paths. */
#pragma once

#include "runtime/record/record.h"
#include "runtime/record/tree.h"

struct prof_event {
    uint64_t count;
    double min, max, sum;
    /* Sums of distances from the first value, which keep their precision where sums of squares
       would cancel, and need no division. */
    double origin, offset_sum, offset_squares;
    const struct prof_region *name;
    const struct prof_node *context; /* or NULL */
    struct prof_event *next;
    uint32_t stack; /* from profrt_call_stack, or 0 */
};

struct prof_event *profrt_event_create(struct prof_thread *thread, uint64_t key,
                                       const struct prof_node *context,
                                       const struct prof_region *name);

/* The calling thread's statistics for a name, of kind KIND_EVENT, in a context or (NULL) in none.
   Readers add the contexts up to the event's total. NULL when memory has run out. The first form
   keeps them apart for each call stack within the context. */
static inline struct prof_event *profrt_stack_event(struct prof_thread *thread,
                                                    const struct prof_node *context, uint32_t stack,
                                                    const struct prof_region *name)
{
    uint64_t key = name->key ^ (context ? (context->index + 1ULL) * 0x9E3779B97F4A7C15U >> 2 : 0) ^
                   stack * 0xD6E8FEB86659FD93U >> 2;
    struct prof_event *event = profrt_map_find(&thread->events_by_key, key);
    if (UNLIKELY(!event) && (event = profrt_event_create(thread, key, context, name)))
        event->stack = stack;
    return event;
}

static inline struct prof_event *profrt_event(struct prof_thread *thread,
                                              const struct prof_node *context,
                                              const struct prof_region *name)
{
    return profrt_stack_event(thread, context, 0, name);
}

static inline void profrt_event_add(struct prof_event *event, double value)
{
    if (UNLIKELY(!event->count))
        event->origin = event->min = event->max = value;
    double offset = value - event->origin;
    event->min = value < event->min ? value : event->min;
    event->max = value > event->max ? value : event->max;
    event->sum += value;
    event->offset_sum += offset;
    event->offset_squares += offset * offset;
    event->count++;
}

void profrt_events_clear(struct prof_thread *thread);
