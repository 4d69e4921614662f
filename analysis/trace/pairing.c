/* MPI pairs the nth send on a channel (communicator, sender, receiver, tag) with the nth receive
   that was posted for it. All streams are walked together in order of time, so only messages in
   flight are held. A receive whose send has not come yet waits for it, and is then put after it,
   with all that follows on its stream: no error of the clocks makes a message arrive early. */
#include "analysis/trace/pairing.h"

#include <search.h>

#include "analysis/trace/matches.h"
#include "analysis/trace/queue.h"
#include "analysis/trace/records.h"

enum {
    LOOKAHEAD = 256, /* messages by which a receive may complete out of its turn */
    MOST_HELD = 1 << 20,
    LONGEST_WAIT = 1000000000, /* for a send, in nanoseconds: more than any error of the clocks */
};

struct message {
    uint64_t channel, unrecorded, order;
    int64_t time;
    int32_t turn; /* of a receive: how much later in its channel it was posted than it completed */
    bool is_receive, has_traced_peer;
};

struct walker {
    struct record_reader records;
    struct message ahead[LOOKAHEAD];
    size_t first, end;
    uint64_t order, highest_order, sends;
    int64_t floor;   /* the time of its last receive */
    uint64_t ticket; /* of its one valid entry in the queue */
    bool is_waiting;
};

/* Both of these begin with their key. */
struct channel {
    uint64_t key, sent, received;
    size_t in_flight;
    struct walker *waiter;
};

struct flight {
    uint64_t key, id;
    int64_t time;
};

struct pairing {
    struct trace *trace;
    struct walker **walkers; /* by stream; NULL for one without messages */
    struct index traced_ranks;
    time_queue queue;
    void *channels, *flights; /* trees */
    size_t held;
};

static int by_key(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void *find(void *const *tree, uint64_t key)
{
    void **node = tfind(&key, tree, by_key);
    return node ? *node : NULL;
}

static void *find_or_add(struct pairing *pairing, void **tree, uint64_t key, size_t size)
{
    void **node = must(tsearch(&key, tree, by_key));
    if (*node == &key) {
        *node = memcpy(must(calloc(1, size)), &key, sizeof key);
        pairing->held++;
    }
    return *node;
}

static void forget(struct pairing *pairing, void **tree, void *item)
{
    tdelete(item, tree, by_key);
    free(item);
    pairing->held--;
}

static void forget_all(struct pairing *pairing)
{
    tdestroy(pairing->channels, free);
    tdestroy(pairing->flights, free);
    pairing->channels = pairing->flights = NULL;
    pairing->held = 0;
}

/* Receives that were posted later and completed sooner swap turns with this one. */
static void find_turn(struct walker *walker, struct message *receive)
{
    for (size_t i = walker->first; i < walker->end && receive->order < walker->highest_order; i++) {
        struct message *sooner = &walker->ahead[i % LOOKAHEAD];
        if (sooner->is_receive && sooner->channel == receive->channel &&
            sooner->order > receive->order) {
            sooner->turn++;
            receive->turn--;
        }
    }
    if (receive->order > walker->highest_order)
        walker->highest_order = receive->order;
}

static void look_ahead(const struct pairing *pairing, struct walker *walker)
{
    uint64_t rank = (uint32_t)walker->records.stream->owner->process->rank;
    struct record record;
    while (walker->end - walker->first < LOOKAHEAD && record_next(&walker->records, &record)) {
        if (record.code != RECORD_SEND && record.code != RECORD_RECEIVE)
            continue;
        bool is_receive = record.code == RECORD_RECEIVE;
        uint64_t peer = (uint32_t)record.operands[1];
        uint64_t ends = is_receive ? peer << 32 | rank : rank << 32 | peer;
        struct message message = {
            .channel = hash_number(hash_number(hash_number(1, record.operands[0]), ends),
                                   record.operands[2]),
            .unrecorded = record.operands[4],
            .time = record.time,
            .is_receive = is_receive,
            .has_traced_peer = index_find(&pairing->traced_ranks, peer) != NONE,
        };
        if (is_receive) {
            message.order = walker->order += trace_unfold_sign(record.operands[5]);
            find_turn(walker, &message);
        }
        walker->ahead[walker->end++ % LOOKAHEAD] = message;
    }
}

static int64_t time_of_next(const struct walker *walker)
{
    int64_t time = walker->ahead[walker->first % LOOKAHEAD].time;
    return time > walker->floor ? time : walker->floor;
}

static uint32_t stream_of(const struct pairing *pairing, const struct walker *walker)
{
    return (uint32_t)(walker->records.stream - pairing->trace->streams.items);
}

static void schedule(struct pairing *pairing, struct walker *walker, int64_t delay)
{
    walker->is_waiting = delay;
    queue_push(&pairing->queue, (struct queued){time_of_next(walker) + delay, ++walker->ticket,
                                                stream_of(pairing, walker)});
}

static void pass_send(struct pairing *pairing, struct walker *walker, const struct message *send)
{
    uint64_t id = message_id(stream_of(pairing, walker), walker->sends++);
    if (!send->has_traced_peer)
        return;
    struct channel *channel =
        find_or_add(pairing, &pairing->channels, send->channel, sizeof *channel);
    channel->sent += send->unrecorded;
    struct flight *flight = find_or_add(pairing, &pairing->flights,
                                        hash_number(channel->key, channel->sent++), sizeof *flight);
    flight->id = id;
    flight->time = time_of_next(walker);
    channel->in_flight++;
    if (channel->waiter && channel->waiter->is_waiting)
        schedule(pairing, channel->waiter, 0);
    channel->waiter = NULL;
}

/* False if it has to wait. */
static bool find_send(struct pairing *pairing, struct walker *walker, const struct message *receive,
                      struct trace_match *match)
{
    struct channel *channel =
        find_or_add(pairing, &pairing->channels, receive->channel, sizeof *channel);
    uint64_t number = channel->received + receive->unrecorded + (uint64_t)(int64_t)receive->turn;
    channel->waiter = NULL;
    if (number >= channel->sent && !walker->is_waiting) {
        channel->waiter = walker;
        return false;
    }
    channel->received += receive->unrecorded + 1;
    struct flight *flight = find(&pairing->flights, hash_number(channel->key, number));
    if (flight) {
        *match = (struct trace_match){match->time > flight->time ? match->time : flight->time + 1,
                                      flight->time, flight->id};
        forget(pairing, &pairing->flights, flight);
        channel->in_flight--;
    }
    if (channel->sent == channel->received && !channel->in_flight)
        forget(pairing, &pairing->channels, channel);
    return true;
}

static void step(struct pairing *pairing, struct walker *walker)
{
    const struct message *message = &walker->ahead[walker->first % LOOKAHEAD];
    if (message->is_receive) {
        struct trace_match match = {time_of_next(walker), .sent_time = -1};
        if (message->has_traced_peer && !find_send(pairing, walker, message, &match)) {
            schedule(pairing, walker, LONGEST_WAIT);
            return;
        }
        walker->floor = match.time;
        matches_add(pairing->trace, walker->records.stream, match);
    } else {
        pass_send(pairing, walker, message);
    }
    walker->first++;
    look_ahead(pairing, walker);
    walker->is_waiting = false;
    if (walker->first < walker->end)
        schedule(pairing, walker, 0);
}

/* Past the limit the counts of the channels are lost, so pairing on would pair wrongly. */
static void walk(struct pairing *pairing)
{
    while (pairing->queue.count && pairing->held < MOST_HELD) {
        struct queued next = queue_pop(&pairing->queue);
        if (pairing->walkers[next.subject]->ticket == next.detail)
            step(pairing, pairing->walkers[next.subject]);
    }
    if (pairing->held >= MOST_HELD)
        trace_note(pairing->trace,
                   copy_text("A million messages have only one end in the trace, so the later "
                             "ones are not paired."));
}

void trace_pair_messages(struct trace *trace)
{
    size_t count = trace->streams.count;
    struct pairing pairing = {trace, NEW_ARRAY(struct walker *, count), .held = 0};
    FOR_EACH (stream, trace->streams)
        if (stream->has_messages)
            index_add(&pairing.traced_ranks, (uint32_t)stream->owner->process->rank, 0);
    for (size_t i = 0; i < count; i++) {
        if (!trace->streams.items[i].has_messages)
            continue;
        struct walker *walker = pairing.walkers[i] = must(calloc(1, sizeof *walker));
        walker->records = (struct record_reader){.trace = trace, &trace->streams.items[i]};
        look_ahead(&pairing, walker);
        if (walker->end)
            schedule(&pairing, walker, 0);
    }
    walk(&pairing);
    for (size_t i = 0; i < count; i++) {
        if (pairing.walkers[i])
            record_reader_free(&pairing.walkers[i]->records);
        free(pairing.walkers[i]);
    }
    forget_all(&pairing);
    free(pairing.walkers);
    free(pairing.queue.items);
    index_free(&pairing.traced_ranks);
}
