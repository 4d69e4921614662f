#include "runtime/trace/stream.h"

#include "runtime/format/pages.h"

static struct stream *_Atomic streams;

/* Its first record tells the reader that times no longer follow from the buffer before. */
static void begin_buffer(struct buffer *buffer)
{
    buffer->bytes[0] = RECORD_RESTART;
    buffer->bytes[1] = 0;
    buffer->size = 2;
    buffer->saved = 0;
    buffer->ticks = profrt_clock.start_ticks;
    buffer->is_busy = false;
}

bool stream_start(struct stream *stream, struct stream_name name)
{
    stream->name = name;
    if (!(stream->buffer = stream->buffers[0] = pages_new(sizeof(struct buffer))))
        return false;
    begin_buffer(stream->buffer);
    stream->next = streams;
    while (!atomic_compare_exchange_weak(&streams, &stream->next, stream))
        continue;
    return true;
}

static void save_locked(struct stream *stream)
{
    struct buffer *buffer = stream->buffer;
    uint32_t size = buffer->size;
    if (size > buffer->saved && size > 2) {
        trace_file_add_chunk(stream->name, stream->has_messages, buffer->bytes + buffer->saved,
                             size - buffer->saved);
        buffer->saved = size;
    }
}

/* A buffer stays busy for ever if a handler jumped out, so when all are busy they take turns. */
static struct buffer *spare_buffer(struct stream *stream)
{
    for (unsigned i = 0; i < SPARE_BUFFERS; i++) {
        if (!stream->buffers[i])
            return stream->buffers[i] = pages_new(sizeof(struct buffer));
        if (!stream->buffers[i]->is_busy)
            return stream->buffers[i];
    }
    struct buffer *buffer;
    do
        buffer = stream->buffers[stream->takeovers++ % SPARE_BUFFERS];
    while (buffer == stream->buffer);
    return buffer;
}

bool stream_make_room(struct stream *stream)
{
    profrt_begin_work();
    struct buffer *buffer = stream->buffer;
    if (buffer->is_busy || buffer->size > TRACE_CHUNK_SIZE - LONGEST_RECORD) {
        if (profrt_mutex_take(&stream->saving)) {
            save_locked(stream);
            if (!buffer->is_busy || (buffer = spare_buffer(stream))) {
                begin_buffer(buffer);
                stream->buffer = buffer;
            }
            profrt_mutex_release(&stream->saving);
        } else {
            buffer = NULL;
        }
    }
    profrt_end_work();
    return buffer;
}

void stream_record(struct stream *stream, uint64_t code, int64_t ticks, const uint64_t *operands)
{
    stream_append(stream, code, ticks, operands);
}

void stream_rest(struct stream *stream)
{
    if (stream->buffer->is_busy || !profrt_mutex_take(&stream->saving))
        return;
    save_locked(stream);
    if (stream->buffer->size > TRACE_CHUNK_SIZE / 8)
        syscall(SYS_madvise, stream->buffer, sizeof(struct buffer), MADV_DONTNEED);
    begin_buffer(stream->buffer);
    profrt_mutex_release(&stream->saving);
}

void streams_save(void)
{
    for (struct stream *stream = streams; stream; stream = stream->next) {
        /* A thread whose stack overflowed while it was compressing holds its own lock. */
        bool is_taken = profrt_mutex_take(&stream->saving);
        save_locked(stream);
        if (is_taken)
            profrt_mutex_release(&stream->saving);
    }
}

void streams_forked(void)
{
    streams = NULL;
}
