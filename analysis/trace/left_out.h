/* What a trace lacks. */
#pragma once

#include "analysis/trace/trace.h"

/* A hot, short routine, whose calls are not traced once it has stopped reading the clock. */
struct left_out {
    uint32_t region;
    uint64_t calls;
};

typedef LIST_OF(struct left_out) left_out_list;

/* Over the traced processes, the most calls first. The caller frees `items`. */
left_out_list trace_left_out(const struct trace *trace);

/* A sentence that names up to `most` of them, or NULL if there are none. The caller frees it. */
char *trace_left_out_sentence(const struct trace *trace, const left_out_list *list, size_t most);

/* Prints that and the trace's notes on stderr. */
void trace_warn_of_gaps(const struct trace *trace, const left_out_list *list);
