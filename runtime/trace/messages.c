/* A reader pairs the nth send of a channel with its nth receive. Ranks switch recording at moments
   of their own, so each counts the messages that it did not record, and says so in the next. */
#include "runtime/trace/messages.h"

#include "runtime/trace/calls.h"

enum {
    /* A program with more uses each tag once, and then needs no counts. */
    MOST_CHANNELS = 1 << 16
};

static struct prof_map unrecorded;

static uint64_t channel_key(enum trace_record direction, const struct prof_message *message)
{
    return profrt_pair_key(profrt_pair_key(message->communicator, direction),
                           (uint64_t)(uint32_t)message->peer << 32 | (uint32_t)message->tag);
}

static void count_unrecorded(uint64_t key)
{
    _Atomic uint64_t *count = unrecorded.count < MOST_CHANNELS
                                  ? profrt_map_obtain(&unrecorded, key, sizeof *count)
                                  : profrt_map_find(&unrecorded, key);
    if (count)
        ++*count;
}

static uint64_t take_unrecorded(uint64_t key)
{
    _Atomic uint64_t *count = profrt_map_find(&unrecorded, key);
    return count && *count ? atomic_exchange(count, 0) : 0;
}

/* An identity takes ten bytes, and is mostly the same as the last. */
static uint64_t change_communicator(struct traced_thread *traced, uint64_t communicator)
{
    uint64_t change = traced->communicator ^ communicator;
    traced->communicator = communicator;
    return change;
}

static void record_message(struct prof_thread *thread, enum trace_record direction,
                           const struct prof_message *message)
{
    struct traced_thread *traced = recording_thread(thread);
    if (!traced) {
        count_unrecorded(channel_key(direction, message));
        return;
    }
    const uint64_t operands[] = {
        change_communicator(traced, message->communicator),
        (uint32_t)message->peer,
        (uint32_t)message->tag,
        message->bytes,
        unrecorded.count ? take_unrecorded(channel_key(direction, message)) : 0,
        trace_fold_sign(message->order - traced->receive_order),
    };
    if (direction == RECORD_RECEIVE)
        traced->receive_order = message->order;
    traced->stream.has_messages = true;
    stream_record(&traced->stream, direction, thread->last_ticks, operands);
}

void messages_sent(struct prof_thread *thread, const struct prof_message *message)
{
    record_message(thread, RECORD_SEND, message);
}

void messages_received(struct prof_thread *thread, const struct prof_message *message)
{
    record_message(thread, RECORD_RECEIVE, message);
}

void messages_collective(struct prof_thread *thread, const struct prof_collective *collective)
{
    struct traced_thread *traced = recording_thread(thread);
    if (!traced)
        return;
    const uint64_t operands[] = {change_communicator(traced, collective->communicator),
                                 collective->root < 0 ? 0 : (uint64_t)collective->root + 1,
                                 collective->bytes_sent, collective->bytes_received};
    stream_record(&traced->stream, RECORD_COLLECTIVE, thread->last_ticks, operands);
}

/* Messages have records of their own. */
void messages_synced(struct prof_thread *thread, const struct sync *sync)
{
    struct traced_thread *traced = recording_thread(thread);
    if (traced && sync->kind != SYNC_SEND && sync->kind != SYNC_RECEIVE)
        stream_record(
            &traced->stream, RECORD_SYNC, thread->last_ticks,
            (const uint64_t[]){sync->kind, (uint32_t)sync->peer + 1, sync->object, sync->number});
}

void messages_communicator(uint64_t identity, const int *world_ranks, int size)
{
    profrt_begin_work();
    trace_file_add_communicator(identity, world_ranks, size);
    profrt_end_work();
}

void messages_clock_aligned(int64_t ticks, int64_t first_rank_nanoseconds)
{
    const uint64_t point[] = {(uint64_t)(ticks - profrt_clock.start_ticks),
                              (uint64_t)first_rank_nanoseconds};
    profrt_begin_work();
    trace_file_add_numbers(TRACE_BLOCK_ALIGNMENT, point, sizeof point / sizeof *point);
    profrt_end_work();
}
