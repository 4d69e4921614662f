/* A stream of records, which one thread appends to and any thread can save.

   A probe may run in a signal handler that has interrupted an append, and the handler may never
   return. So the handler does not wait or share: it saves the busy buffer and moves the stream to
   another. The interrupted append, if it resumes, sees that and starts again. */
#pragma once

#include "runtime/format/varint.h"
#include "runtime/system/clock.h"
#include "runtime/system/mutex.h"
#include "runtime/trace/file.h"

enum {
    LONGEST_RECORD = LONGEST_VARINT * (2 + TRACE_MOST_OPERANDS),
    SPARE_BUFFERS = 4,
};

struct buffer {
    volatile bool is_busy;
    _Atomic uint32_t size;
    uint32_t saved;
    int64_t ticks; /* of the last record */
    unsigned char bytes[TRACE_CHUNK_SIZE];
};

struct stream {
    struct buffer *volatile buffer;
    struct stream *next;
    struct stream_name name;
    bool has_messages;
    struct prof_mutex saving;
    struct buffer *buffers[SPARE_BUFFERS];
    unsigned takeovers;
};

/* Prepares a zeroed stream. False when memory has run out. */
bool stream_start(struct stream *stream, struct stream_name name);

/* Hands all that the stream holds to the file, and gives its memory back until it is next used.
   Only for the stream's own thread. */
void stream_rest(struct stream *stream);

/* Hands what every stream holds to the file, while their threads go on. */
void streams_save(void);

void streams_forked(void);

/* For stream_append: replaces a busy or full buffer. False if the record must be dropped. */
bool stream_make_room(struct stream *stream);

static inline __attribute__((always_inline)) void
stream_append(struct stream *stream, uint64_t code, int64_t ticks, const uint64_t *operands)
{
    for (;;) {
        struct buffer *buffer = stream->buffer;
        if (LIKELY(!buffer->is_busy)) {
            buffer->is_busy = true;
            atomic_signal_fence(memory_order_seq_cst);
            uint32_t size = atomic_load_explicit(&buffer->size, memory_order_relaxed);
            bool is_kept = false;
            if (LIKELY(size <= TRACE_CHUNK_SIZE - LONGEST_RECORD && stream->buffer == buffer)) {
                int64_t elapsed = ticks > buffer->ticks ? ticks - buffer->ticks : 0;
                buffer->ticks += elapsed;
                unsigned char *out = put_varint(buffer->bytes + size, code);
                out = put_varint(out, (uint64_t)elapsed);
                for (unsigned i = 0; operands && i < trace_operand_count(code); i++)
                    out = put_varint(out, operands[i]);
                size = (uint32_t)(out - buffer->bytes);
                atomic_store_explicit(&buffer->size, size, memory_order_release);
                atomic_signal_fence(memory_order_seq_cst);
                is_kept = LIKELY(stream->buffer == buffer) || buffer->saved == size;
            }
            atomic_signal_fence(memory_order_seq_cst);
            buffer->is_busy = false;
            if (LIKELY(is_kept))
                return;
        }
        if (!stream_make_room(stream))
            return;
    }
}

/* The same out of line, for all but entries and exits. */
void stream_record(struct stream *stream, uint64_t code, int64_t ticks, const uint64_t *operands);
