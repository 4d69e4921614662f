/* Puts the processes of a trace on one clock. */
#pragma once

#include "analysis/trace/trace.h"

/* Sets each clock's origin and rate, and the trace's start. */
void trace_align_clocks(struct trace *trace);

static inline int64_t trace_time_of(const struct trace_clock *clock, uint64_t ticks)
{
    double elapsed = (double)ticks * clock->nanoseconds_per_tick;
    return clock->origin + (int64_t)(elapsed < 0x1p60 ? elapsed : 0x1p60);
}
