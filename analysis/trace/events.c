#include "analysis/trace/events.h"

#include "analysis/trace/clocks.h"
#include "analysis/trace/matches.h"
#include "analysis/trace/queue.h"
#include "analysis/trace/records.h"

enum {
    DEEPEST_STACK = 1 << 24,
    REORDERED_ACTIVITIES = 1 << 16, /* how far out of order a device's work may be reported */
};

struct event_reader {
    struct record_reader records;
    struct record next;
    bool has_next;
    LIST_OF(struct trace_call) calls;
    size_t depth_wanted; /* calls beyond it have ended, at `leave_time` */
    int64_t leave_time, time;
    uint64_t sends;
    struct match_reader matches;
    double counts[MAX_METRICS];
    time_queue activities;
};

static void advance(struct event_reader *reader)
{
    reader->has_next = record_next(&reader->records, &reader->next);
}

struct event_reader *events_open(struct trace *trace, struct trace_stream *stream)
{
    struct event_reader *reader = must(calloc(1, sizeof *reader));
    reader->records = (struct record_reader){.trace = trace, stream};
    advance(reader);
    return reader;
}

void events_close(struct event_reader *reader)
{
    record_reader_free(&reader->records);
    free(reader->calls.items);
    free(reader->activities.items);
    free(reader);
}

uint32_t events_caller(const struct event_reader *reader, const struct trace_event *event)
{
    return event->depth ? reader->calls.items[event->depth - 1].region : NONE;
}

static bool yield(struct event_reader *reader, struct trace_event *event,
                  enum trace_event_type type, int64_t time)
{
    size_t count = reader->calls.count;
    event->type = type;
    event->time = reader->time = time > reader->time ? time : reader->time;
    event->depth = count ? count - 1 : 0;
    event->call = count ? reader->calls.items[count - 1]
                        : (struct trace_call){NONE, ENTRY_CALLED, event->time};
    return true;
}

/* NONE, which ends the stream, if the file does not define it. */
static uint32_t region_of(struct event_reader *reader, uint64_t number)
{
    const struct trace_process *owner = reader->records.stream->owner;
    if (number < owner->regions.count && reader->calls.count < DEEPEST_STACK)
        return owner->regions.items[number];
    record_reader_fail(&reader->records);
    return NONE;
}

static bool enter(struct event_reader *reader, struct trace_event *event, uint32_t region,
                  enum trace_entry entry, int64_t time)
{
    if (region == NONE)
        return false;
    APPEND(reader->calls,
           (struct trace_call){region, entry, time > reader->time ? time : reader->time});
    reader->depth_wanted = reader->calls.count;
    return yield(reader, event, TRACE_ENTER, time);
}

static bool end_calls(struct event_reader *reader, uint64_t depth, int64_t time)
{
    if (depth < reader->depth_wanted)
        reader->depth_wanted = depth;
    reader->leave_time = time;
    return false;
}

static bool convert_message(struct event_reader *reader, struct trace_event *event)
{
    const struct record *record = &reader->next;
    const struct trace *trace = reader->records.trace;
    const struct trace_stream *stream = reader->records.stream;
    struct trace_message *message = &event->message;
    *message = (struct trace_message){index_find(&trace->communicator_index, record->operands[0]),
                                      (uint32_t)record->operands[1], (uint32_t)record->operands[2],
                                      record->operands[3], .sender = NONE};
    if (record->code == RECORD_SEND) {
        message->id = message_id((size_t)(stream - trace->streams.items), reader->sends++);
        yield(reader, event, TRACE_SEND, record->time);
    } else {
        struct trace_match match = matches_next(&reader->matches, trace, stream);
        message->id = match.id;
        message->sent_time = match.sent_time;
        message->sender = match.sent_time < 0 ? NONE : message_sender(match.id);
        yield(reader, event, TRACE_RECEIVE, match.time > record->time ? match.time : record->time);
    }
    return message->peer < (uint32_t)trace->run->ranks;
}

static bool convert_collective(struct event_reader *reader, struct trace_event *event)
{
    const uint64_t *operands = reader->next.operands;
    const struct trace *trace = reader->records.trace;
    uint64_t root = operands[1] - 1;
    event->collective = (struct trace_collective){
        index_find(&trace->communicator_index, operands[0]),
        root < (uint64_t)trace->run->ranks ? (uint32_t)root : NONE, operands[2], operands[3]};
    return trace->run->ranks && yield(reader, event, TRACE_COLLECTIVE, reader->next.time);
}

static bool convert_value(struct event_reader *reader, struct trace_event *event)
{
    uint64_t bits = __builtin_bswap64(reader->next.operands[1]);
    memcpy(&event->value.amount, &bits, sizeof bits);
    event->value.name = region_of(reader, reader->next.operands[0]);
    return event->value.name != NONE && yield(reader, event, TRACE_VALUE, reader->next.time);
}

static bool convert_counter(struct event_reader *reader, struct trace_event *event)
{
    const struct run *run = reader->records.trace->run;
    uint64_t number = reader->next.operands[0];
    uint32_t metric =
        number < MAX_METRICS ? reader->records.stream->owner->process->metrics[number] : NONE;
    if (metric >= run->metrics.count)
        return false;
    reader->counts[number] += (double)reader->next.operands[1];
    event->value.name = metric;
    event->value.amount = reader->counts[number] / (run->metrics.items[metric].is_time ? 1e9 : 1);
    return yield(reader, event, TRACE_COUNTER, reader->next.time);
}

static bool hold_activity(struct event_reader *reader)
{
    const uint64_t *operands = reader->next.operands;
    const struct trace_clock *clock = &reader->records.stream->owner->clock;
    uint32_t region = region_of(reader, operands[0]);
    if (region != NONE && reader->records.stream->is_device)
        queue_push(&reader->activities,
                   (struct queued){trace_time_of(clock, operands[1]),
                                   (uint64_t)trace_time_of(clock, operands[1] + operands[2]),
                                   region});
    return false;
}

/* False if the record makes no event, or none yet. */
static bool convert(struct event_reader *reader, struct trace_event *event)
{
    const struct record *record = &reader->next;
    switch (record->code) {
    case RECORD_LEAVE:
        return end_calls(reader, reader->calls.count - 1, record->time);
    case RECORD_UNWIND:
        return end_calls(reader, record->operands[0], record->time);
    case RECORD_RESUME:
    case RECORD_REOPEN:
        return enter(reader, event, region_of(reader, record->operands[0]),
                     record->code == RECORD_RESUME ? ENTRY_RESUMED : ENTRY_REOPENED, record->time);
    case RECORD_SEND:
    case RECORD_RECEIVE:
        return convert_message(reader, event);
    case RECORD_COLLECTIVE:
        return convert_collective(reader, event);
    case RECORD_VALUE:
        return convert_value(reader, event);
    case RECORD_COUNTER:
        return convert_counter(reader, event);
    case RECORD_ACTIVITY:
        return hold_activity(reader);
    case RECORD_SYNC:
        return false;
    default:
        return enter(reader, event, region_of(reader, record->code - RECORD_ENTER), ENTRY_CALLED,
                     record->time);
    }
}

/* These are recorded just after the exit of their call. */
static bool belongs_to_ended_call(const struct event_reader *reader)
{
    return reader->has_next && reader->next.time == reader->leave_time &&
           (reader->next.code == RECORD_RECEIVE || reader->next.code == RECORD_COLLECTIVE ||
            reader->next.code == RECORD_SYNC);
}

bool events_next(struct event_reader *reader, struct trace_event *event)
{
    for (;;) {
        if (reader->calls.count > reader->depth_wanted && !belongs_to_ended_call(reader)) {
            yield(reader, event, TRACE_LEAVE, reader->leave_time);
            reader->calls.count--;
            return true;
        }
        if (reader->activities.count > (reader->has_next ? REORDERED_ACTIVITIES : 0)) {
            struct queued activity = queue_pop(&reader->activities);
            enter(reader, event, activity.subject, ENTRY_CALLED, activity.time);
            end_calls(reader, reader->calls.count - 1, (int64_t)activity.detail);
            return true;
        }
        if (reader->has_next) {
            bool has_event = convert(reader, event);
            advance(reader);
            if (has_event)
                return true;
        } else if (reader->calls.count) {
            const struct trace_stream *stream = reader->records.stream;
            const struct trace_process *owner = stream->owner;
            end_calls(reader, 0,
                      stream->is_damaged ? 0 : trace_time_of(&owner->clock, owner->end_ticks));
        } else {
            return false;
        }
    }
}
