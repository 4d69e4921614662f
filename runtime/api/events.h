/* The user's atomic events. */
#pragma once

#include "runtime/api/names.h"
#include "runtime/core/pause.h"
#include "runtime/record/event.h"
#include "runtime/record/tracer.h"

API_INTERNAL void profrt_record_event(const struct prof_name *name, bool in_context, double value);

/* A plain event is filed under the key of its text, so that one lookup finds it. False if there
   is more to do than add the value. */
API_INLINE bool record_quickly(uint64_t key, double value)
{
    struct prof_thread *thread = profrt_this_thread;
    if (UNLIKELY(!thread || !thread->review_mask || value != value))
        return false;
    struct prof_event *event = profrt_map_find(&thread->events_by_key, key);
    if (LIKELY(event))
        profrt_event_add(event, value);
    return event;
}

API_INLINE void record_handle(const struct prof_name *name, double value)
{
    if (LIKELY(name) && !record_quickly(name->key, value))
        profrt_record_event(name, false, value);
}

API_INLINE void record_named(struct name_text text, double value)
{
    if (!record_quickly(name_key(text), value))
        profrt_record_event(profrt_name(KIND_EVENT, text), false, value);
}
