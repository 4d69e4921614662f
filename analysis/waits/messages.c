/* A channel's queue holds either sends that nothing has been posted for, or the reverse. Where
   lanes have gaps, one end of a message may be missing, so a side that is too old for the other's
   burst is dropped, and a send that came after its receive had ended is left for the next. */
#include "analysis/waits/messages.h"

static struct side *side_at(const struct messages *messages, uint32_t number)
{
    return &messages->sides.all.items[number];
}

static uint64_t channel_key(int32_t from, int32_t to, uint32_t object)
{
    return hash_number(hash_number(1, (uint64_t)(uint32_t)from << 32 | (uint32_t)to), object);
}

static uint64_t request_key(const struct party *party, uint64_t number)
{
    return hash_number(hash_number(2, party->process), number);
}

static void release(struct messages *messages, uint32_t number)
{
    const struct side *side = side_at(messages, number);
    if (!side->is_done || side->is_queued ||
        (side->partner != NONE && !side_at(messages, side->partner)->is_done))
        return;
    APPEND(messages->sides.spare, number);
    if (side->partner != NONE)
        APPEND(messages->sides.spare, side->partner);
}

static void dequeue(struct messages *messages, uint32_t number, uint32_t first)
{
    struct side *side = side_at(messages, number);
    side->is_queued = false;
    if (first != number) {
        uint32_t before = first;
        while (side_at(messages, before)->next != number)
            before = side_at(messages, before)->next;
        side_at(messages, before)->next = side->next;
        if (side->next == NONE)
            side_at(messages, first)->last = before;
        return;
    }
    index_remove(&messages->channels, side->channel);
    if (side->next != NONE) {
        side_at(messages, side->next)->last = side->last;
        index_add(&messages->channels, side->channel, side->next);
    }
}

/* Is the side from a burst that the other's lane has no part in? A held send lasts until it
 * completes. */
static bool is_stale(const struct messages *messages, const struct side *side,
                     const struct side *other)
{
    const struct party *own = &messages->parties[side->posted.lane];
    bool is_completing = side->completing.lane != NONE;
    if (messages->is_whole)
        return false;
    if (!side->is_send)
        return side->burst != own->bursts && !is_completing;
    int64_t lasts_until = side->is_done || side->burst != own->bursts ? side->posted.time
                          : side->is_blocking                         ? own->call->end
                                                                      : INT64_MAX;
    return lasts_until < messages->parties[other->posted.lane].burst_start;
}

static void finish(struct messages *messages, uint32_t number)
{
    struct side *side = side_at(messages, number);
    if (side->request)
        index_remove(&messages->requests, side->request);
    side->request = 0;
    side->is_done = true;
    if (side->is_queued && !side->is_send)
        dequeue(messages, number, index_find(&messages->channels, side->channel));
    release(messages, number);
}

/* Pairs the side, or else queues it. */
static void offer(struct messages *messages, uint32_t number, bool goes_first)
{
    struct side *side = side_at(messages, number);
    uint32_t first;
    while ((first = index_add(&messages->channels, side->channel, number)) != number &&
           side_at(messages, first)->is_send != side->is_send) {
        struct side *other = side_at(messages, first);
        if (is_stale(messages, side, other)) {
            release(messages, number);
            return;
        }
        dequeue(messages, first, first);
        if (!is_stale(messages, other, side)) {
            other->partner = number;
            side->partner = first;
            return;
        }
        release(messages, first);
    }
    side->is_queued = true;
    side->next = NONE;
    side->last = first == number ? number : side_at(messages, first)->last;
    if (first != number && goes_first) {
        side->next = first;
        index_remove(&messages->channels, side->channel);
        index_add(&messages->channels, side->channel, number);
    } else if (first != number) {
        side_at(messages, side->last)->next = number;
        side_at(messages, first)->last = number;
    }
}

static uint32_t new_side(struct messages *messages, const struct party *party,
                         const struct sync *sync, bool is_send)
{
    return POOL_TAKE(messages->sides,
                     (struct side){party->begun, NO_POINT,
                                   is_send ? channel_key(party->rank, sync->peer, sync->object)
                                           : channel_key(sync->peer, party->rank, sync->object),
                                   .partner = NONE, .burst = party->bursts, .peer = sync->peer,
                                   .is_send = is_send, .is_notice = sync->kind >= SYNC_NOTIFY});
}

static void keep_request(struct messages *messages, uint32_t number, uint64_t request)
{
    uint32_t old = index_find(&messages->requests, request);
    if (old != NONE)
        finish(messages, old);
    index_add(&messages->requests, side_at(messages, number)->request = request, number);
}

static void begin_completing(struct messages *messages, struct party *party, uint32_t number)
{
    struct side *side = side_at(messages, number);
    if (side->request)
        index_remove(&messages->requests, side->request);
    side->request = 0;
    side->completing = party->begun;
    APPEND(party->sides, number);
}

static bool is_running(const struct messages *messages, int32_t rank)
{
    return (uint32_t)rank < messages->ranks && messages->running_lanes[rank];
}

static void begin_send(struct messages *messages, struct party *party, const struct sync *sync)
{
    bool is_held = sync->kind == SYNC_HELD_SEND;
    if (!is_running(messages, sync->peer)) {
        party->lacks_links |= is_held && !messages->is_whole;
        return;
    }
    uint32_t number = new_side(messages, party, sync, true);
    side_at(messages, number)->is_held = is_held;
    side_at(messages, number)->is_done = !is_held;
    side_at(messages, number)->is_blocking = !sync->number;
    offer(messages, number, false);
    if (is_held && sync->number)
        keep_request(messages, number, request_key(party, sync->number));
    else if (is_held)
        begin_completing(messages, party, number);
}

/* A notice has no request, so its channel stands for one. A receive that was posted for any source
   takes its place in the channel only now. */
static void begin_receive(struct messages *messages, struct party *party, const struct sync *sync)
{
    uint64_t request = sync->kind == SYNC_RECEIVE
                           ? request_key(party, sync->number)
                           : channel_key(sync->peer, party->rank, sync->object);
    uint32_t number = sync->number || sync->kind != SYNC_RECEIVE
                          ? index_find(&messages->requests, request)
                          : NONE;
    if (number == NONE || side_at(messages, number)->peer < 0 ||
        side_at(messages, number)->is_send) {
        uint32_t open = number;
        number = new_side(messages, party, sync, false);
        if (open != NONE) {
            side_at(messages, number)->posted = side_at(messages, open)->posted;
            finish(messages, open);
        }
        offer(messages, number, false);
    }
    side_at(messages, number)->is_only_awaited = sync->kind == SYNC_AWAIT;
    begin_completing(messages, party, number);
}

void begin_message(struct messages *messages, struct party *party, const struct sync *sync)
{
    if (sync->kind == SYNC_COMPLETE) {
        uint32_t number = index_find(&messages->requests, request_key(party, sync->number));
        if (number != NONE && side_at(messages, number)->is_send)
            begin_completing(messages, party, number);
        else if (number != NONE)
            finish(messages, number);
    } else if (POOL_HOLDS(messages->sides) > MOST_HELD || messages->has_overflowed) {
        party->lacks_links = messages->has_overflowed = true;
    } else if (sync->kind == SYNC_POST) {
        uint32_t number = new_side(messages, party, sync, false);
        if (sync->peer >= 0)
            offer(messages, number, false);
        keep_request(messages, number, request_key(party, sync->number));
    } else if (sync->kind == SYNC_SEND || sync->kind == SYNC_HELD_SEND ||
               sync->kind == SYNC_NOTIFY) {
        begin_send(messages, party, sync);
    } else {
        begin_receive(messages, party, sync);
    }
}

static bool has_gap_after(const struct messages *messages, int32_t rank, int64_t time)
{
    return is_running(messages, rank) &&
           messages->parties[messages->first_lanes[rank]].burst_start > time;
}

/* Without a thread of MPI's own, a large message moves only while both ranks are in MPI. */
void find_message_needs(struct messages *messages, struct party *party, struct needs *needs)
{
    FOR_EACH (number, party->sides) {
        struct side *side = side_at(messages, *number);
        struct side *other = side->partner == NONE ? NULL : side_at(messages, side->partner);
        enum wait_kind kind = side->is_notice ? LATE_EPOCH
                              : side->is_send ? LATE_RECEIVER
                                              : LATE_SENDER;
        if (side->is_send || side->is_only_awaited) {
            if (!other || other->posted.time > needs->end) {
                needs->is_unknown |= has_gap_after(messages, side->peer, needs->start);
                continue;
            }
        } else if (other && other->posted.time > needs->horizon) {
            uint32_t send = side->partner;
            other->partner = side->partner = NONE;
            offer(messages, send, true);
            other = NULL;
        }
        if (!other) {
            *(side->is_queued && is_running(messages, side->peer) ? &needs->is_missing
                                                                  : &needs->is_unknown) = true;
            continue;
        }
        need(needs, other->posted, kind);
        APPEND(needs->peers, other->posted);
        if (side->is_held || other->is_held)
            may_need(needs, other->completing, kind);
    }
}

/* A request may be freed, or share its handle with another, so some sends never complete. */
static void let_linger(struct messages *messages, uint64_t request)
{
    if (messages->lingering.count < MOST_LINGERING) {
        APPEND(messages->lingering, request);
        return;
    }
    uint64_t *oldest = &messages->lingering.items[messages->lingered++ % MOST_LINGERING];
    uint32_t number = index_find(&messages->requests, *oldest);
    *oldest = request;
    if (number != NONE)
        finish(messages, number);
}

void end_messages(struct messages *messages, struct party *party)
{
    FOR_EACH (number, party->sides) {
        struct side *side = side_at(messages, *number);
        if (side->is_only_awaited) {
            side->completing = NO_POINT;
            keep_request(messages, *number, side->channel);
            continue;
        }
        uint64_t uncompleted =
            side->is_send || side->partner == NONE ? 0 : side_at(messages, side->partner)->request;
        finish(messages, *number);
        if (uncompleted)
            let_linger(messages, uncompleted);
    }
    party->sides.count = 0;
}

void messages_free(struct messages *messages)
{
    free(messages->sides.all.items);
    free(messages->sides.spare.items);
    free(messages->lingering.items);
    index_free(&messages->channels);
    index_free(&messages->requests);
}
