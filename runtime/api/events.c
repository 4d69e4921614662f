#include "runtime/api/events.h"

#include "runtime/record/warning.h"
#include "runtime/system/text.h"

/* One NaN would spoil every statistic of its event. */
static void report_not_a_number(const struct prof_name *name)
{
    if (!atomic_exchange(&((struct prof_name *)name)->misuse_reported, true))
        profrt_warn_once_per_job("the event '%s' was given a NaN; such values are left out",
                                 name->region->name);
}

void profrt_record_event(const struct prof_name *name, bool in_context, double value)
{
    struct prof_thread *thread = profrt_thread();
    if (!thread || !name || profrt_pauses.active)
        return;
    if (value != value) {
        report_not_a_number(name);
        return;
    }
    struct prof_event *event;
    if (in_context)
        event =
            profrt_event(thread, profrt_tree_mirror(thread, profrt_current_node()), name->region);
    else if (!(event = profrt_map_find(&thread->events_by_key, name->key)))
        event = profrt_event_create(thread, name->key, NULL, name->region);
    if (event)
        profrt_event_add(event, value);
    if (profrt_tracer)
        profrt_tracer->event(thread, name->region, value);
}
