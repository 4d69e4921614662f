/* A loop's trips are an atomic event in the loop's own context. */
#include "runtime/core/measure.h"
#include "runtime/core/pause.h"
#include "runtime/record/event.h"
#include "runtime/system/text.h"

__attribute__((noinline)) static struct prof_event *
first_trips(struct prof_thread *thread, uint64_t key, const struct prof_node *loop)
{
    const struct prof_region *region = loop->region;
    size_t prefix = strlen(SITE_LOOP_PREFIX);
    char name[1024];
    profrt_format(name, sizeof name, SITE_TRIPS_PREFIX "%s",
                  region->name + (strncmp(region->name, SITE_LOOP_PREFIX, prefix) ? 0 : prefix));
    const struct prof_region *event =
        profrt_region(KIND_EVENT, name, region->file, region->line, region->last_line);
    return event ? profrt_event_create(thread, key, loop, event) : NULL;
}

void __prof_exit_loop(unsigned long frame, unsigned long key, long trips)
{
    const struct prof_node *loop = profrt_current_node();
    struct prof_thread *thread = profrt_this_thread;
    __prof_exit(frame);
    /* Another node is current if the loop is excluded, or has left a timer running. */
    if (loop->key != key || loop->thread != thread || trips < 0 || profrt_pauses.active)
        return;
    uint64_t event_key = profrt_pair_key(key, loop->index);
    struct prof_event *event = profrt_map_find(&thread->events_by_key, event_key);
    if (LIKELY(event) || (event = first_trips(thread, event_key, loop)))
        profrt_event_add(event, (double)trips);
}
