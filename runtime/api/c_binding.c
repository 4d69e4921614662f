/* The functions of prof.h. */
#include <errno.h>

#include "runtime/api/events.h"
#include "runtime/api/instances.h"
#include "runtime/api/timers.h"
#include "runtime/include/prof.h"
#include "runtime/output/storage.h"
#include "runtime/record/metadata.h"

API_FUNCTION void prof_start(const char *name)
{
    start_named(KIND_TIMER, c_text(name));
}

API_FUNCTION void prof_phase_start(const char *name)
{
    start_named(KIND_PHASE, c_text(name));
}

API_FUNCTION void prof_dynamic_start(const char *name)
{
    profrt_start_dynamic(KIND_TIMER, c_text(name));
}

API_FUNCTION void prof_dynamic_phase_start(const char *name)
{
    profrt_start_dynamic(KIND_PHASE, c_text(name));
}

/* A stop goes by the name alone. */
static void stop(const char *name)
{
    stop_named(c_text(name));
}

API_FUNCTION void prof_stop(const char *name) __attribute__((alias("stop")));
API_FUNCTION void prof_phase_stop(const char *name) __attribute__((alias("stop")));
API_FUNCTION void prof_dynamic_stop(const char *name) __attribute__((alias("stop")));
API_FUNCTION void prof_dynamic_phase_stop(const char *name) __attribute__((alias("stop")));

API_FUNCTION prof_handle prof_timer_create(const char *name)
{
    return profrt_name(KIND_TIMER, c_text(name));
}

API_FUNCTION prof_handle prof_phase_create(const char *name)
{
    return profrt_name(KIND_PHASE, c_text(name));
}

API_FUNCTION void prof_timer_start(prof_handle timer)
{
    start_handle(timer);
}

API_FUNCTION void prof_timer_stop(prof_handle timer)
{
    stop_handle(timer);
}

API_FUNCTION void prof_param(const char *key, long value)
{
    profrt_split(c_text(key), value);
}

API_FUNCTION void prof_event(const char *name, double value)
{
    record_named(c_text(name), value);
}

API_FUNCTION void prof_context_event(const char *name, double value)
{
    profrt_record_event(profrt_name(KIND_EVENT, c_text(name)), true, value);
}

API_FUNCTION prof_handle prof_event_create(const char *name)
{
    return profrt_name(KIND_EVENT, c_text(name));
}

API_FUNCTION void prof_event_record(prof_handle event, double value)
{
    record_handle(event, value);
}

API_FUNCTION void prof_context_event_record(prof_handle event, double value)
{
    profrt_record_event(event, true, value);
}

API_FUNCTION void prof_metadata(const char *name, const char *value)
{
    if (profrt_thread())
        profrt_metadata_set(c_text(name).bytes, c_text(value).bytes, METADATA_OF_PROCESS);
}

API_FUNCTION void prof_pause(void)
{
    profrt_set_paused(true);
}

API_FUNCTION void prof_resume(void)
{
    profrt_set_paused(false);
}

API_FUNCTION void prof_dump(void)
{
    int error = errno;
    if (profrt_thread())
        profrt_save(STATE_RUNNING, 0);
    errno = error;
}

static void set_recording(bool recording)
{
    if (profrt_thread() && profrt_tracer)
        profrt_tracer->set_recording(recording);
}

API_FUNCTION void prof_trace_begin(void)
{
    set_recording(true);
}

API_FUNCTION void prof_trace_end(void)
{
    set_recording(false);
}
