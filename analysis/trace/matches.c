#include "analysis/trace/matches.h"

#define BATCH_BYTES (MATCHES_IN_BATCH * sizeof(struct trace_match))

void matches_add(struct trace *trace, struct trace_stream *stream, struct trace_match match)
{
    APPEND(stream->last_matches, match);
    if (stream->last_matches.count < MATCHES_IN_BATCH)
        return;
    APPEND(stream->spilled_matches, spill_size(&trace->spill));
    spill_append(&trace->spill, stream->last_matches.items, BATCH_BYTES);
    stream->last_matches.count = 0;
}

struct trace_match matches_next(struct match_reader *reader, const struct trace *trace,
                                const struct trace_stream *stream)
{
    size_t batch = reader->next / MATCHES_IN_BATCH, at = reader->next++ % MATCHES_IN_BATCH;
    if (batch >= stream->spilled_matches.count)
        return batch == stream->spilled_matches.count && at < stream->last_matches.count
                   ? stream->last_matches.items[at]
                   : (struct trace_match){.sent_time = -1};
    if (!at)
        spill_read(&trace->spill, stream->spilled_matches.items[batch], reader->batch, BATCH_BYTES);
    return reader->batch[at];
}
