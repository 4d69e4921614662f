/* Opening a trace finds its streams, puts them on one clock and pairs the messages. */
#pragma once

#include "analysis/trace/trace.h"

/* NULL if the run has no trace. It may add regions to the run. */
struct trace *trace_open(struct run *run);

/* The same without the pairing, which takes a reading of its own and which only events.h needs. */
struct trace *trace_open_unpaired(struct run *run);

/* As trace_open, but exits with the cause in place of returning NULL. */
struct trace *trace_require(struct run *run);

/* Exits with the cause if the run has no trace that this build could open. */
void trace_check_recorded(const struct run *run);
