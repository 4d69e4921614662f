#include "analysis/trace/matches.h"

#include <errno.h>
#include <unistd.h>

#include "instrumentor/support/errors.h"
#include "instrumentor/support/files.h"

#define BATCH_BYTES (MATCHES_IN_BATCH * sizeof(struct trace_match))

/* Unlike tmpfile, it honours TMPDIR: a login node's /tmp is often small. */
static FILE *open_spill(void)
{
    char *path = format_text("%s/prof-messages-XXXXXX", temporary_directory());
    int file = mkstemp(path);
    if (file < 0)
        fail("cannot create %s: %s; set TMPDIR", path, strerror(errno));
    unlink(path);
    free(path);
    return must(fdopen(file, "w+"));
}

void matches_add(struct trace *trace, struct trace_stream *stream, struct trace_match match)
{
    APPEND(stream->last_matches, match);
    if (stream->last_matches.count < MATCHES_IN_BATCH)
        return;
    if (!trace->spill)
        trace->spill = open_spill();
    APPEND(stream->spilled_matches, (uint64_t)ftello(trace->spill));
    if (!fwrite(stream->last_matches.items, BATCH_BYTES, 1, trace->spill) || fflush(trace->spill))
        fail("cannot write a temporary file: %s; set TMPDIR", strerror(errno));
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
    if (!at && pread(fileno(trace->spill), reader->batch, BATCH_BYTES,
                     (off_t)stream->spilled_matches.items[batch]) != BATCH_BYTES)
        fail("cannot read a temporary file: %s", strerror(errno));
    return reader->batch[at];
}
