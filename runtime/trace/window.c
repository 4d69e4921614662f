#include "runtime/trace/window.h"

#include "runtime/system/clock.h"
#include "runtime/system/lock.h"

enum {
    REMEMBERED_SWITCHES = 1024
};

atomic_bool trace_window_open;

static atomic_bool stopped;
static int64_t switches[REMEMBERED_SWITCHES];
static atomic_size_t switch_count;

void trace_window_reset(bool open)
{
    stopped = false;
    switch_count = 0;
    trace_window_open = open;
}

static void note_switch(bool open)
{
    if (trace_window_open == open)
        return;
    switches[switch_count % REMEMBERED_SWITCHES] = profrt_ticks();
    switch_count++;
    trace_window_open = open;
}

void trace_window_set(bool open)
{
    profrt_lock();
    note_switch(open && !stopped);
    profrt_unlock();
}

void trace_window_stop(void)
{
    stopped = true;
    note_switch(false);
}

int64_t trace_window_switched(void)
{
    size_t count = switch_count;
    int64_t ticks = count ? switches[(count - 1) % REMEMBERED_SWITCHES] : profrt_clock.start_ticks;
    return trace_window_open && profrt_pauses.since > ticks ? profrt_pauses.since : ticks;
}

bool trace_window_was_open(int64_t ticks)
{
    bool open = trace_window_open;
    size_t count = switch_count;
    for (size_t back = 1; back <= count && back <= REMEMBERED_SWITCHES; back++) {
        if (switches[(count - back) % REMEMBERED_SWITCHES] <= ticks)
            break;
        open = !open;
    }
    return open && !stopped;
}
