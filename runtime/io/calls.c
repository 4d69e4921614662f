#include "runtime/io/calls.h"

#include <errno.h>

#include "runtime/core/pause.h"
#include "runtime/record/event.h"
#include "runtime/record/settings.h"
#include "runtime/record/tracer.h"
#include "runtime/sampling/call_stacks.h"
#include "runtime/system/clock.h"

bool profrt_io_is_wanted(void)
{
    return !profrt_busy && !profrt_pauses.active;
}

struct io_call profrt_io_enter(struct io_function *function)
{
    struct io_call call = {.thread = profrt_thread()};
    if (!call.thread)
        return call;
    if (!function->region)
        function->region = profrt_named_region(KIND_IO, function->name);
    if (profrt_settings.sampling)
        call.stack = profrt_call_stack(CALL_DOES_IO);
    /* A plain entry would leave an MPI caller's time out of the timeline. */
    if (kind_activity(profrt_current_node()->region->kind) != ACTIVITY_COMPUTE)
        profrt_move_to(call.thread, profrt_current_node());
    call.frame = profrt_enter(function->region);
    call.node = profrt_current_node();
    call.ticks = call.frame & FRAME_TIMED ? call.thread->last_ticks : profrt_ticks();
    return call;
}

void profrt_io_exit(struct io_call *call)
{
    if (!call->thread)
        return;
    int error = errno;
    profrt_exit(call->frame);
    int64_t now = call->frame & FRAME_TIMED ? call->thread->last_ticks : profrt_ticks();
    call->ticks = now - call->ticks;
    errno = error;
}

static void add(const struct io_call *call, const struct prof_region *name, double value)
{
    struct prof_event *event =
        name ? profrt_stack_event(call->thread, call->node, call->stack, name) : NULL;
    if (event)
        profrt_event_add(event, value);
}

/* The rate settles early in the run, and finding it costs as much as a cached read. */
static double seconds_per_tick(int64_t now)
{
    static _Atomic double rate;
    static _Atomic int64_t due;
    if (now >= due) {
        rate = profrt_nanoseconds_per_tick() * 1e-9;
        due = now + (now - profrt_clock.start_ticks) / 8;
    }
    return rate;
}

void profrt_io_record(const struct io_call *call, const struct io_file *file,
                      enum io_operation operation, int64_t result)
{
    if (!call->thread || !file)
        return;
    int error = errno;
    double seconds = (double)call->ticks * seconds_per_tick(call->thread->last_ticks);
    add(call, file->seconds[operation], seconds);
    if (operation != IO_OTHER && result >= 0) {
        add(call, file->bytes[operation], (double)result);
        if (result && seconds > 0)
            add(call, file->bandwidth[operation], (double)result / seconds / 1e6);
        if (profrt_tracer && file->bytes[operation])
            profrt_tracer->event(call->thread, file->bytes[operation], (double)result);
    }
    errno = error;
}
