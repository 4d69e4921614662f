/* A team's barriers have no numbers: all arrive before any leaves, and the first to leave closes
   the meeting. A fork acts as the release of a lock that the workers wait for. */
#include "analysis/waits/meetings.h"

enum {
    SHORTEST_LOCK_WAIT = 2000 /* nanoseconds; a lock that is taken sooner was free */
};

static bool is_collective(enum sync_kind kind)
{
    return kind >= SYNC_MEET_ALL && kind <= SYNC_MEET_SOME;
}

uint64_t group_key(const struct party *party, const struct sync *sync)
{
    return hash_number(hash_number(1, sync->kind >= SYNC_FORK ? party->process + 1ULL : 0),
                       sync->object) |
           (uint64_t)1 << 63;
}

static struct meeting *meeting_at(const struct meetings *meetings, uint32_t number)
{
    return &meetings->pool.all.items[number];
}

static void close_meeting(struct meetings *meetings, struct meeting *meeting)
{
    if (meeting->is_open)
        index_remove(&meetings->open, meeting->key);
    meeting->is_open = false;
}

static void leave(struct meetings *meetings, uint32_t number)
{
    struct meeting *meeting = meeting_at(meetings, number);
    if (!--meeting->present && !meeting->is_open)
        APPEND(meetings->pool.spare, number);
}

static void abandon(struct meetings *meetings, uint32_t number)
{
    meeting_at(meetings, number)->present++;
    close_meeting(meetings, meeting_at(meetings, number));
    leave(meetings, number);
}

static void note_arrival(struct meeting *meeting, struct point point)
{
    if (point.time > meeting->latest.time)
        meeting->latest = point;
    if (point.predicted > meeting->latest_predicted)
        meeting->latest_predicted = point.predicted;
}

static uint32_t arrive(struct meetings *meetings, const struct party *party,
                       const struct sync *sync)
{
    uint64_t group = group_key(party, sync), key = hash_number(group, sync->number);
    uint32_t number = index_find(&meetings->open, key);
    if (number != NONE && sync->kind >= SYNC_FORK &&
        meeting_at(meetings, number)->latest.time < party->burst_start) {
        abandon(meetings, number); /* this lane passed that barrier in a gap */
        number = NONE;
    }
    if (number == NONE) {
        if (POOL_HOLDS(meetings->pool) > MOST_HELD) {
            meetings->has_overflowed = true;
            return NONE;
        }
        number = POOL_TAKE(meetings->pool, (struct meeting){key, group, NO_POINT, NO_POINT,
                                                            INT64_MIN, (uint32_t)sync->peer,
                                                            .first_joined = NONE, .is_open = true});
        index_add(&meetings->open, key, number);
    }
    struct meeting *meeting = meeting_at(meetings, number);
    note_arrival(meeting, party->begun);
    if (sync->kind == SYNC_MEET_AS_SOURCE || sync->kind == SYNC_ARRIVE_AS_SOURCE)
        meeting->source = party->begun;
    meeting->present++;
    if (++meeting->arrived >= meeting->size)
        close_meeting(meetings, meeting);
    return number;
}

/* For a worker that wakes although its master was not seen to leave the barrier. */
static void forget_join(struct meetings *meetings, struct party *party)
{
    if (party->joined_meeting == NONE)
        return;
    uint32_t *link = &meeting_at(meetings, party->joined_meeting)->first_joined;
    while (*link != party->begun.lane)
        link = &meetings->parties[*link].next_joined;
    *link = party->next_joined;
    close_meeting(meetings, meeting_at(meetings, party->joined_meeting));
    leave(meetings, party->joined_meeting);
    party->joined_meeting = NONE;
}

/* A worker that runs a task at the barrier joins it again afterwards. */
static void join(struct meetings *meetings, struct party *party, const struct sync *sync)
{
    party->joined = party->begun;
    party->joined_site = party->call->site;
    party->joined_path = party->call->path;
    if (party->joined_meeting != NONE) {
        note_arrival(meeting_at(meetings, party->joined_meeting), party->begun);
    } else if ((party->joined_meeting = arrive(meetings, party, sync)) != NONE) {
        party->next_joined = meeting_at(meetings, party->joined_meeting)->first_joined;
        meeting_at(meetings, party->joined_meeting)->first_joined = party->begun.lane;
    }
}

static struct lock *lock_of(struct meetings *meetings, const struct party *party,
                            const struct sync *sync)
{
    bool is_window = sync->kind >= SYNC_ACQUIRE && sync->peer >= 0;
    uint64_t key = is_window ? hash_number(sync->object, (uint32_t)sync->peer)
                             : hash_number(group_key(party, sync), sync->kind >= SYNC_ACQUIRE);
    uint32_t at = index_find(&meetings->lock_index, key);
    if (at != NONE)
        return &meetings->locks.items[at];
    if (meetings->locks.count == MOST_HELD) { /* a lock for each element; few are ever contended */
        index_free(&meetings->lock_index);
        meetings->locks.count = 0;
    }
    index_add(&meetings->lock_index, key, meetings->locks.count);
    return APPEND(meetings->locks, (struct lock){{NO_POINT, NO_POINT}, NONE, 0, false});
}

static void release_lock(struct lock *lock, const struct party *party)
{
    struct point point = party->begun;
    if (lock->released[0].lane != point.lane)
        lock->released[1] = lock->released[0];
    lock->released[0] = point;
    lock->was_seen_taken = lock->holder == point.lane && lock->taken == party->call->previous_end;
    lock->holder = NONE;
}

void begin_meeting(struct meetings *meetings, struct party *party, const struct sync *sync)
{
    if (sync->kind == SYNC_FORK || sync->kind == SYNC_RELEASE) {
        release_lock(lock_of(meetings, party, sync), party);
    } else if (sync->kind == SYNC_JOIN) {
        join(meetings, party, sync);
    } else if (sync->kind == SYNC_TEAM_BARRIER || (is_collective(sync->kind) && sync->peer)) {
        APPEND(party->meetings, arrive(meetings, party, sync));
    } else if (sync->kind >= SYNC_MEET_ALL && sync->kind <= SYNC_ARRIVE_AS_SOURCE) {
        uint64_t key =
            hash_number(hash_number(group_key(party, sync), sync->number), party->process);
        uint32_t number = index_find(&meetings->pending, key);
        index_remove(&meetings->pending, key);
        if (is_collective(sync->kind)) {
            APPEND(party->meetings, number);
            return;
        }
        if (number != NONE)
            leave(meetings, number);
        if ((number = arrive(meetings, party, sync)) != NONE)
            index_add(&meetings->pending, key, number);
    }
}

static void need_members(const struct meeting *meeting, const struct party *party,
                         enum sync_kind kind, struct needs *needs)
{
    enum wait_kind late = kind == SYNC_TEAM_BARRIER ? LATE_THREAD : LATE_MEMBER;
    if (kind == SYNC_MEET_ALL || kind == SYNC_TEAM_BARRIER) {
        *(meeting->is_open ? &needs->is_missing : &needs->is_unknown) |=
            meeting->arrived < meeting->size;
        needs->is_unknown |= meeting->latest.time > needs->horizon;
        need(needs,
             (struct point){meeting->latest.time, meeting->latest_predicted, meeting->latest.lane,
                            meeting->latest.stretches},
             late);
        needs->group = meeting->group;
        return;
    }
    if (kind == SYNC_MEET_SOURCE) {
        if (meeting->source.lane == NONE) {
            *(meeting->is_open ? &needs->is_missing : &needs->is_unknown) = true;
            return;
        }
        need(needs, meeting->source, late);
        APPEND(needs->peers, meeting->source);
    }
    /* The data may pass through other members. */
    if (needs->latest.time <= needs->start && meeting->latest.lane != party->begun.lane)
        may_need(needs, meeting->latest, late);
}

/* A passive target may have to enter MPI before it can answer. */
static void need_target(const struct meetings *meetings, int32_t rank, struct needs *needs)
{
    uint32_t lane = (uint32_t)rank < meetings->ranks ? meetings->first_lanes[rank] : NONE;
    if (lane != NONE && needs->latest.time <= needs->start &&
        meetings->parties[lane].call->previous_end <= needs->start)
        may_need(needs, meetings->parties[lane].begun, LATE_EPOCH);
}

static void need_lock(struct meetings *meetings, const struct party *party, const struct sync *sync,
                      struct needs *needs)
{
    const struct lock *lock = lock_of(meetings, party, sync);
    struct point released = lock->released[lock->released[0].lane == party->begun.lane];
    if (sync->kind == SYNC_WAKE) {
        /* A new worker begins after its fork. */
        needs->is_unknown |= released.lane == NONE ||
                             (released.time < needs->start && party->has_woken) ||
                             released.time > needs->horizon;
        needs->group = group_key(party, sync);
        need(needs, released, LATE_FORK);
    } else if (sync->peer >= 0) {
        may_need(needs, released, LATE_RELEASE);
        need_target(meetings, sync->peer, needs);
    } else if (lock->holder != NONE && lock->holder != party->begun.lane &&
               needs->end - needs->start > SHORTEST_LOCK_WAIT && !needs->is_last_try) {
        needs->is_missing = true; /* a release may be timed after the next thread has the lock */
    } else if (released.lane != NONE) {
        need(needs, released, LATE_RELEASE);
    }
    needs->is_from_start = needs->kind == LATE_RELEASE && lock->was_seen_taken;
}

void find_meeting_needs(struct meetings *meetings, struct party *party, struct needs *needs)
{
    const uint32_t *number = party->meetings.items;
    FOR_EACH (sync, party->call->syncs) {
        needs->is_overlapped |= is_collective(sync->kind) && !sync->peer;
        if (sync->kind == SYNC_WAKE || sync->kind == SYNC_ACQUIRE)
            need_lock(meetings, party, sync, needs);
        else if (sync->kind != SYNC_TEAM_BARRIER && !is_collective(sync->kind))
            continue;
        else if (*number++ == NONE)
            needs->is_unknown = true;
        else
            need_members(meeting_at(meetings, number[-1]), party, sync->kind, needs);
    }
}

uint32_t end_meetings(struct meetings *meetings, struct party *party)
{
    uint32_t first_joined = NONE;
    const uint32_t *number = party->meetings.items;
    FOR_EACH (sync, party->call->syncs) {
        if (sync->kind == SYNC_WAKE) {
            forget_join(meetings, party);
            party->has_woken = true;
        } else if (sync->kind == SYNC_ACQUIRE && sync->peer < 0) {
            struct lock *lock = lock_of(meetings, party, sync);
            lock->holder = party->begun.lane;
            lock->taken = party->call->end;
        } else if ((sync->kind == SYNC_TEAM_BARRIER || is_collective(sync->kind)) &&
                   *number++ != NONE) {
            struct meeting *meeting = meeting_at(meetings, number[-1]);
            if (sync->kind == SYNC_MEET_ALL || sync->kind == SYNC_TEAM_BARRIER)
                close_meeting(meetings, meeting);
            first_joined = meeting->first_joined;
            for (uint32_t lane = first_joined; lane != NONE;
                 lane = meetings->parties[lane].next_joined) {
                meetings->parties[lane].joined_meeting = NONE;
                meeting->present--;
            }
            meeting->first_joined = NONE;
            leave(meetings, number[-1]);
        }
    }
    party->meetings.count = 0;
    return first_joined;
}

void meetings_free(struct meetings *meetings)
{
    free(meetings->pool.all.items);
    free(meetings->pool.spare.items);
    free(meetings->locks.items);
    index_free(&meetings->open);
    index_free(&meetings->pending);
    index_free(&meetings->lock_index);
}
