/* A trace cut down to a fixed size, for drawing. A small trace comes through whole; in a large one,
   short calls that lie side by side are merged, and only some of the messages are kept. */
#pragma once

#include "analysis/trace/trace.h"

struct outline_limits {
    size_t lanes; /* streams; the first of each process is preferred, and they are spread evenly */
    size_t depth; /* of calls; deeper ones are left out */
    size_t spans; /* in all lanes together, each of which may have at least 4 for each depth */
    size_t arrows;
};

/* Times are the trace's nanoseconds. */
struct span {
    int64_t start, end;
    int64_t busy;    /* how much of it the calls fill */
    uint64_t calls;  /* more than 1 if merged */
    uint32_t region; /* of a merged span: the one with more than half of the time, if any has */
    uint32_t depth;
    int64_t lead; /* for merging: by how much that region leads */
};

struct lane {
    const struct trace_stream *stream;
    int64_t resolution;         /* calls shorter than this may be merged; 0 if none is */
    LIST_OF(struct span) spans; /* by depth, then by start */
};

struct arrow {
    uint32_t from, to; /* lanes */
    int64_t sent, received;
    uint64_t bytes;
    uint32_t tag;
};

struct outline {
    int64_t start, end;
    LIST_OF(struct lane) lanes;
    LIST_OF(struct arrow) arrows; /* by the time of sending */
    uint64_t messages;            /* between these lanes, of which the arrows are an even sample */
    uint64_t deeper_calls;        /* left out for their depth */
};

struct outline outline_of(struct trace *trace, struct outline_limits limits);
void outline_free(struct outline *outline);
