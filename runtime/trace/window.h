/* When the process records. Threads notice a switch at their next probe. */
#pragma once

#include "runtime/core/pause.h"

extern atomic_bool trace_window_open;

static inline bool trace_is_recording(void)
{
    return trace_window_open && !profrt_pauses.active;
}

void trace_window_reset(bool open);
void trace_window_set(bool open);

/* Closes the window for good. Async-signal-safe. */
void trace_window_stop(void);

/* When trace_is_recording last changed, in ticks. */
int64_t trace_window_switched(void);

/* For what is reported late. Only the most recent switches are remembered. */
bool trace_window_was_open(int64_t ticks);
