#include "runtime/record/event.h"

struct prof_event *profrt_event_create(struct prof_thread *thread, uint64_t key,
                                       const struct prof_node *context,
                                       const struct prof_region *name)
{
    profrt_begin_work();
    struct prof_event *event = profrt_map_find(&thread->events_by_key, key);
    if (!event && (event = profrt_arena_allocate(&thread->arena, sizeof *event))) {
        *event = (struct prof_event){.name = name, .context = context, .next = thread->events};
        if (profrt_map_add(&thread->events_by_key, key, event))
            thread->events = event;
        else
            event = NULL;
    }
    profrt_end_work();
    return event;
}

void profrt_events_clear(struct prof_thread *thread)
{
    for (struct prof_event *event = thread->events; event; event = event->next) {
        event->count = 0;
        event->sum = event->offset_sum = event->offset_squares = 0;
    }
}
