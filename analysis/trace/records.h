/* A stream's records as they were written, one chunk in memory at a time. */
#pragma once

#include "analysis/trace/trace.h"

struct record {
    uint64_t code; /* enum trace_record */
    int64_t time;  /* never less than that of the record before */
    uint64_t operands[TRACE_MOST_OPERANDS];
};

/* Set `trace` and `stream`, and zero the rest. */
struct record_reader {
    struct trace *trace;
    struct trace_stream *stream;
    size_t next_chunk;
    unsigned char *bytes;
    struct cursor in;
    uint64_t ticks, communicator;
    int64_t time;
};

/* False at the end, or at damage, which is noted in the trace. */
bool record_next(struct record_reader *reader, struct record *record);

/* Ends the stream, because its last record made no sense. */
void record_reader_fail(struct record_reader *reader);

void record_reader_free(struct record_reader *reader);
