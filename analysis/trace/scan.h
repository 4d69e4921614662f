/* Reads a trace file's definitions, and finds where its chunks lie. */
#pragma once

#include "analysis/trace/trace.h"

/* Adds the process and its streams, if it was traced. A file counts up to its first damage. */
void trace_scan_process(struct trace *trace, const struct process *process);

/* Refuses to wait, as it would for a pipe. -1, with errno set, on failure. */
int trace_open_file(const char *path);
