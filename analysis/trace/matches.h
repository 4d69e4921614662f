/* Keeps what pairing found for each stream's receives, in a temporary file once there is much. */
#pragma once

#include "analysis/trace/trace.h"

enum {
    MATCHES_IN_BATCH = 128
};

void matches_add(struct trace *trace, struct trace_stream *stream, struct trace_match match);

/* Starts zeroed. */
struct match_reader {
    size_t next;
    struct trace_match batch[MATCHES_IN_BATCH];
};

/* The match of the stream's next receive; one without a send if there are no more. */
struct trace_match matches_next(struct match_reader *reader, const struct trace *trace,
                                const struct trace_stream *stream);

/* A message is known by its sender's stream, and by how many sends came before it there. */
static inline uint64_t message_id(size_t stream, uint64_t earlier_sends)
{
    return (uint64_t)stream << 40 | (earlier_sends & (((uint64_t)1 << 40) - 1));
}

static inline uint32_t message_sender(uint64_t id)
{
    return (uint32_t)(id >> 40);
}
