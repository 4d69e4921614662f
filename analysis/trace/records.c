#include "analysis/trace/records.h"

#include <unistd.h>

#include "analysis/support/progress.h"
#include "analysis/trace/clocks.h"
#include "analysis/trace/scan.h"
#include "config.h"

#if HAVE_ZSTD
#include <zstd.h>
#endif

void record_reader_fail(struct record_reader *reader)
{
    struct trace_stream *stream = reader->stream;
    reader->next_chunk = stream->chunks.count;
    reader->in = (struct cursor){0};
    trace_note_damage(reader->trace, stream);
}

static bool decompress(struct record_reader *reader, struct cursor in)
{
    for (int skipped = 0; skipped < 3; skipped++) /* the stream's name, and its flag */
        cursor_number(&in);
    reader->bytes = must(realloc(reader->bytes, TRACE_CHUNK_SIZE));
#if HAVE_ZSTD
    size_t size = ZSTD_decompress(reader->bytes, TRACE_CHUNK_SIZE, in.next, cursor_left(&in));
    if (!ZSTD_isError(size)) {
        /* Pairing reads every stream at once, and most hold little. */
        reader->bytes = must(realloc(reader->bytes, size + 1));
        reader->in = cursor_over(reader->bytes, size);
        return true;
    }
#endif
    return false;
}

/* The file is open only meanwhile, since there may be more files than descriptors. */
static bool load_next_chunk(struct record_reader *reader)
{
    if (reader->next_chunk == reader->stream->chunks.count)
        return false;
    const struct trace_chunk *chunk = &reader->stream->chunks.items[reader->next_chunk++];
    struct trace *trace = reader->trace; /* each reading of the whole trace counts from 0 */
    progress_show("reading the trace", trace->chunks_read++ % trace->chunk_count,
                  trace->chunk_count);
    unsigned char *payload = must(malloc(chunk->size));
    int file = trace_open_file(reader->stream->owner->path);
    bool is_sound = file >= 0 &&
                    pread(file, payload, chunk->size, (off_t)chunk->offset) == chunk->size &&
                    format_checksum(payload, chunk->size) == chunk->checksum &&
                    decompress(reader, cursor_over(payload, chunk->size));
    if (file >= 0)
        close(file);
    free(payload);
    if (!is_sound)
        record_reader_fail(reader);
    return is_sound;
}

bool record_next(struct record_reader *reader, struct record *record)
{
    struct cursor *in = &reader->in;
    do {
        while (!cursor_left(in))
            if (!load_next_chunk(reader))
                return false;
        record->code = cursor_number(in);
        reader->ticks += cursor_number(in);
        for (unsigned i = 0; i < trace_operand_count(record->code); i++)
            record->operands[i] = cursor_number(in);
        if (in->failed) {
            record_reader_fail(reader);
            return false;
        }
        if (record->code == RECORD_RESTART)
            reader->ticks = 0;
    } while (record->code == RECORD_RESTART);
    if (record->code == RECORD_SEND || record->code == RECORD_RECEIVE ||
        record->code == RECORD_COLLECTIVE)
        record->operands[0] = reader->communicator ^= record->operands[0];
    int64_t time = trace_time_of(&reader->stream->owner->clock, reader->ticks);
    record->time = reader->time = time > reader->time ? time : reader->time;
    return true;
}

void record_reader_free(struct record_reader *reader)
{
    free(reader->bytes);
    reader->bytes = NULL;
    reader->in = (struct cursor){0};
}
