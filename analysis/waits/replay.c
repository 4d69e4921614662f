/* A lane begins its next call as soon as it has ended the last, ahead of the others' time. So when
   a call's end is due, all that it could have waited for has been begun, unless clocks disagree. */
#include "analysis/waits/replay.h"

#include "analysis/support/progress.h"
#include "analysis/trace/queue.h"
#include "analysis/waits/meetings.h"
#include "analysis/waits/messages.h"
#include "analysis/waits/weights.h"

enum {
    /* Nanoseconds. */
    SHORTEST_WAIT = 250, /* clocks agree no better */
    FIRST_RETRY = 1000,
    CLOCK_ERROR = 50000,
    WORST_CLOCK_ERROR = 1000000000,

    HISTORY_OF_ALL_LANES = 1 << 21, /* stretches */
    LONGEST_HISTORY = 1 << 13,
    SHORTEST_HISTORY = 1 << 7,
    MOST_CALLS_AHEAD = 64,
};

#define MESSAGE_KINDS (SYNC_BIT(SYNC_MEET_ALL) - SYNC_BIT(SYNC_SEND))
#define MEETING_KINDS (SYNC_BIT(SYNC_SAMPLE) - SYNC_BIT(SYNC_MEET_ALL))
/* What others judge by the latest so far, so that it must not be begun ahead of its time. With
   gaps, that goes for all meetings. */
#define PUNCTUAL_KINDS \
    (SYNC_BIT(SYNC_FORK) - SYNC_BIT(SYNC_MEET_AS_SOURCE) + SYNC_BIT(SYNC_RELEASE))
#define NEEDY_KINDS (SYNC_BIT(SYNC_WAKE) | SYNC_BIT(SYNC_ACQUIRE))

struct walker {
    struct call_reader reader;
    int64_t predicted; /* the end of its last call */
    int64_t retry;     /* how long after its call's end it is due */
    int64_t joined_stretch;
    bool has_begun, has_call;
};

struct walk {
    struct lanes *lanes;
    struct replay *replay;
    struct walker *walkers;
    struct party *parties;
    struct history *histories;
    uint32_t *running_lanes, *first_lanes; /* by rank */
    struct messages messages;
    struct meetings meetings;
    struct needs needs;
    struct blame blame;
    time_queue queue;
    int64_t patience;
    uint32_t punctual_kinds;
    struct index places, awaited;
    LIST_OF(double) awaited_nanoseconds;
};

/* A wait to be recorded. */
struct waiting {
    uint32_t lane, path;
    const struct lane_site *site;
    int64_t start, ready;
    double weight;
};

static uint32_t place_of(struct lanes *lanes, const struct waiting *waiting)
{
    if (waiting->site)
        return waiting->site->place;
    const struct call_path *path = &lanes->paths.items[waiting->path];
    return lanes_place(
        lanes,
        (struct call_place){.call = path->region,
                            path->parent == NONE ? NONE : lanes->paths.items[path->parent].region});
}

static void tally_wait(struct walk *walk, const struct waiting *waiting)
{
    const struct needs *needs = &walk->needs;
    struct replay *replay = walk->replay;
    double length = (double)(waiting->ready - waiting->start), weighted = waiting->weight * length;
    uint32_t place = place_of(walk->lanes, waiting);
    uint32_t at =
        index_add(&walk->places, (uint64_t)place << 8 | needs->kind, replay->places.count);
    if (at == replay->places.count)
        APPEND(replay->places,
               (struct place_waiting){place, needs->kind, .most_awaited = needs->latest.lane});
    struct place_waiting *sum = &replay->places.items[at];
    sum->waits += waiting->weight;
    sum->nanoseconds += weighted;
    sum->longest = length > sum->longest ? length : sum->longest;
    at = index_add(&walk->awaited, (uint64_t)at << 32 | needs->latest.lane,
                   walk->awaited_nanoseconds.count);
    if (at == walk->awaited_nanoseconds.count)
        APPEND(walk->awaited_nanoseconds, 0);
    if ((walk->awaited_nanoseconds.items[at] += weighted) > sum->for_most_awaited) {
        sum->for_most_awaited = walk->awaited_nanoseconds.items[at];
        sum->most_awaited = needs->latest.lane;
    }
    replay->outcomes[waiting->lane].waited += weighted;
}

static void record_wait(struct walk *walk, const struct waiting *waiting)
{
    const struct needs *needs = &walk->needs;
    struct replay *replay = walk->replay;
    struct history *own = &walk->histories[waiting->lane];
    struct history *late = &walk->histories[needs->latest.lane];
    struct blame *blame = &walk->blame;
    struct position awaited = {needs->latest.lane, needs->latest.stretches};
    float length = (float)(waiting->ready - waiting->start);
    struct found_wait wait = {waiting->ready, length, .lane = waiting->lane, needs->latest.lane};
    uint32_t number = replay->outcomes[waiting->lane].waits++ & ~OWN_WAIT;
    if (needs->kind != LATE_FORK) {
        find_blame(blame, walk->lanes->paths.count, walk->histories,
                   &(struct lateness){{waiting->lane, own->count},
                                      awaited,
                                      waiting->start,
                                      waiting->ready,
                                      number,
                                      needs->is_from_start});
        wait.weight = (float)waiting->weight;
        wait.first_wait = blame->first_wait;
        wait.last_wait = blame->last_wait;
        wait.passed_on = blame->passed_on;
        wait.earlier_wait = blame->earlier_wait;
        wait.passed_back = blame->passed_back;
        wait.share_count = (uint32_t)blame->shares.count & INT32_MAX;
        wait.holds_up_team = role_of(walk->lanes, waiting->path) < ROLE_LOCK;
        spill_append(&replay->waits, blame->shares.items, wait.share_count * sizeof(struct share));
        tally_wait(walk, waiting);
        if (walk->lanes->has_stacks)
            add_suspects(&replay->suspects, walk->lanes, blame, waiting->ready,
                         waiting->weight * length);
    }
    remember(own, OWN_WAIT | number, waiting->start, waiting->ready,
             needs->kind == LATE_FORK ? 0 : length)
        ->awaited = awaited;
    spill_append(&replay->waits, &wait, sizeof wait);
    if (!needs->group) {
        note_level(own, needs->latest.lane, waiting->ready, waiting->ready);
        note_level(late, waiting->lane, waiting->ready, waiting->ready);
    }
}

static bool is_wait(const struct needs *needs, uint32_t lane, int64_t start, int64_t ready)
{
    return needs->latest.lane != lane && needs->latest.lane != NONE &&
           (ready - start >= SHORTEST_WAIT || needs->kind == LATE_FORK);
}

static void end_joins(struct walk *walk, uint32_t first, int64_t ready)
{
    const struct lanes *lanes = walk->lanes;
    for (uint32_t lane = first; lane != NONE; lane = walk->parties[lane].next_joined) {
        const struct party *party = &walk->parties[lane];
        int64_t stretch = walk->walkers[lane].joined_stretch;
        /* A long wait stands only for itself. */
        if (is_certain(lanes, ready - party->joined.time))
            stretch = ready - party->joined.time;
        if (walk->replay->counts_samples && party->joined_site)
            count_sample(lanes, &lanes->all.items[lane], party->joined_site, stretch,
                         walk->needs.end - party->joined.time, true);
        if (walk->replay->finds_waits && is_wait(&walk->needs, lane, party->joined.time, ready))
            record_wait(walk, &(struct waiting){lane, party->joined_path, party->joined_site,
                                                party->joined.time, ready,
                                                weight_of(lanes, &lanes->all.items[lane],
                                                          party->joined_site, stretch)});
    }
}

static void note_call(struct walk *walk, uint32_t lane, int64_t ready, bool is_understood)
{
    const struct needs *needs = &walk->needs;
    const struct lane_call *call = walk->parties[lane].call;
    struct history *history = &walk->histories[lane];
    if (!is_understood) {
        walk->replay->unknown += (double)(call->end - call->start);
        remember(history, UNKNOWN_WAIT, call->start, call->end, (double)(call->end - call->start));
        return;
    }
    if (is_wait(needs, lane, call->start, ready))
        record_wait(walk, &(struct waiting){lane, call->path, call->site, call->start, ready,
                                            weight_of(walk->lanes, &walk->lanes->all.items[lane],
                                                      call->site, call->end - call->previous_end)});
    if (call->end > ready)
        remember(history, call->path, ready, call->end, (double)(call->end - ready));
    FOR_EACH (peer, needs->peers)
        note_level(history, peer->lane, peer->time > call->start ? peer->time : call->start,
                   peer->time);
}

/* False if it has to wait for what it depends on. */
static bool end_call(struct walk *walk, uint32_t lane)
{
    struct walker *walker = &walk->walkers[lane];
    struct party *party = &walk->parties[lane];
    const struct lane_call *call = party->call;
    struct needs *needs = &walk->needs;
    *needs = (struct needs){call->start,
                            call->end,
                            call->end + walk->patience,
                            walker->retry >= walk->patience,
                            NO_POINT,
                            .predicted = INT64_MIN,
                            .is_unknown = party->lacks_links,
                            .peers = {needs->peers.items, 0, needs->peers.capacity}};
    if (party->sides.count)
        find_message_needs(&walk->messages, party, needs);
    if (call->kinds & MEETING_KINDS)
        find_meeting_needs(&walk->meetings, party, needs);
    if (needs->is_missing && !needs->is_last_try) {
        walker->retry = walker->retry ? 4 * walker->retry : FIRST_RETRY;
        return false;
    }
    if (needs->is_missing) /* so the lanes are not whole after all */
        walk->patience = CLOCK_ERROR;
    bool is_understood = !needs->is_missing && !needs->is_unknown;
    int64_t ready = !is_understood || needs->latest.time < call->start ? call->start
                    : needs->latest.time > call->end                   ? call->end
                                                                       : needs->latest.time;
    int64_t predicted = party->begun.predicted;
    if (is_understood && needs->kind == LATE_FORK)
        predicted = needs->predicted + ready - needs->latest.time;
    else if (is_understood && needs->predicted > predicted)
        predicted = needs->predicted;
    walker->predicted = predicted + changed_call(walk->replay->change, call, call->end - ready);

    if (walk->replay->counts_samples && call->site && !(call->kinds & SYNC_BIT(SYNC_JOIN)))
        count_sample(walk->lanes, walker->reader.lane, call->site, call->end - call->previous_end,
                     call->end - call->start, is_understood);
    if (walk->replay->finds_waits)
        note_call(walk, lane, ready, is_understood);
    if (party->sides.count)
        end_messages(&walk->messages, party);
    uint32_t first_joined =
        call->kinds & MEETING_KINDS ? end_meetings(&walk->meetings, party) : NONE;
    if (is_understood && needs->group) {
        end_joins(walk, first_joined, ready);
        note_group_level(&walk->histories[lane], needs->group, needs->latest.time);
        if (!needs->is_overlapped)
            forget_head_starts(&walk->histories[lane]);
    }
    walker->retry = 0;
    party->lacks_links = walker->has_call = false;
    return true;
}

static void begin_call(struct walk *walk, uint32_t lane)
{
    struct walker *walker = &walk->walkers[lane];
    struct party *party = &walk->parties[lane];
    const struct lane_call *call = party->call;
    FOR_EACH (sync, call->syncs) {
        if (SYNC_BIT(sync->kind) & MESSAGE_KINDS)
            begin_message(&walk->messages, party, sync);
        else if (SYNC_BIT(sync->kind) & MEETING_KINDS)
            begin_meeting(&walk->meetings, party, sync);
        if (sync->kind == SYNC_START || sync->kind == SYNC_FORK)
            note_group_level(&walk->histories[lane], group_key(party, sync), call->end);
        if (sync->kind == SYNC_JOIN)
            walker->joined_stretch = call->end - call->previous_end;
    }
    walker->has_begun = true;
}

/* False at the lane's end. */
static bool take_call(struct walk *walk, uint32_t lane)
{
    struct walker *walker = &walk->walkers[lane];
    struct party *party = &walk->parties[lane];
    struct lane_outcome *outcome = &walk->replay->outcomes[lane];
    const struct lane_call *call = party->call;
    outcome->end = walker->reader.bytes_read ? call->end : walker->predicted;
    outcome->predicted_end = walker->predicted;
    if (!read_call(&walker->reader)) {
        if ((uint32_t)party->rank < walk->messages.ranks)
            walk->running_lanes[party->rank]--;
        return false;
    }
    if (call->follows_gap) {
        party->bursts++;
        party->burst_start = call->previous_end;
        walk->histories[lane].known_since = call->begin;
        forget_head_starts(&walk->histories[lane]);
    }
    party->begun = (struct point){call->start,
                                  walker->predicted + call->start - outcome->end -
                                      saved_work(walk->replay->change, lane, call),
                                  lane, 0};
    if (walk->replay->finds_waits) {
        FOR_EACH (work, call->work)
            remember(&walk->histories[lane],
                     call->follows_gap && may_hide_waiting(walk->lanes, work->path) ? UNKNOWN_WAIT
                                                                                    : work->path,
                     call->begin, call->start, work->nanoseconds);
        FOR_EACH (sample, call->samples)
            remember(&walk->histories[lane], SAMPLED | sample->path, call->begin, call->start,
                     sample->nanoseconds);
    }
    party->begun.stretches = walk->histories[lane].count;
    walker->has_call = true;
    walker->has_begun = false;
    return true;
}

/* True if the lane has been queued for `time`, because others come first. */
static bool yields(struct walk *walk, uint32_t lane, int64_t time)
{
    if (!walk->queue.count || time <= walk->queue.items->time)
        return false;
    queue_push(&walk->queue, (struct queued){time, 0, lane});
    return true;
}

static void advance(struct walk *walk, uint32_t lane)
{
    struct walker *walker = &walk->walkers[lane];
    const struct party *party = &walk->parties[lane];
    const struct lane_call *call = party->call;
    for (unsigned calls = 1; walker->has_call || take_call(walk, lane); calls++) {
        if (!walker->has_begun) {
            if (call->kinds & walk->punctual_kinds && yields(walk, lane, call->start))
                return;
            begin_call(walk, lane);
        }
        /* A lane's last call keeps it running, for those that send to it. */
        bool is_needy = party->sides.count || party->meetings.count || call->kinds & NEEDY_KINDS ||
                        !call->kinds;
        do {
            if ((is_needy || calls >= MOST_CALLS_AHEAD) &&
                yields(walk, lane, call->end + walker->retry))
                return;
        } while (!end_call(walk, lane));
    }
}

static void set_out(struct walk *walk)
{
    const struct lanes *lanes = walk->lanes;
    size_t ranks = (size_t)lanes->run->ranks;
    uint32_t capacity = LONGEST_HISTORY;
    while (capacity > SHORTEST_HISTORY && capacity * lanes->all.count > HISTORY_OF_ALL_LANES)
        capacity /= 2;
    walk->running_lanes = NEW_ARRAY(uint32_t, ranks);
    walk->first_lanes = memset(NEW_ARRAY(uint32_t, ranks), 0xFF, ranks * sizeof(uint32_t));
    walk->messages = (struct messages){walk->parties, walk->running_lanes, walk->first_lanes, ranks,
                                       .is_whole = lanes->is_whole};
    walk->meetings =
        (struct meetings){walk->parties, walk->first_lanes, ranks, .has_overflowed = false};
    for (uint32_t i = 0; i < lanes->all.count; i++) {
        const struct lane *lane = &lanes->all.items[i];
        struct walker *walker = &walk->walkers[i];
        int32_t rank = process_is_rank(lane->process) && (size_t)lane->process->rank < ranks
                           ? lane->process->rank
                           : -1;
        *walker = (struct walker){{.lanes = lanes, lane}, .predicted = lane->origin};
        walk->histories[i] = (struct history){capacity, .known_since = lane->origin};
        walk->parties[i] = (struct party){&walker->reader.call, NO_POINT, rank,
                                          (uint32_t)(lane->process - lanes->run->processes.items),
                                          .joined_meeting = NONE};
        if (rank >= 0 && !walk->running_lanes[rank]++)
            walk->first_lanes[rank] = i;
        queue_push(&walk->queue, (struct queued){INT64_MIN + i, 0, i});
    }
}

/* A team's workers last for as long as their process, whatever changes. */
static void sum_up(const struct walk *walk)
{
    struct replay *replay = walk->replay;
    replay->start = INT64_MAX;
    replay->end = replay->predicted_end = INT64_MIN;
    FOR_EACH (lane, walk->lanes->all) {
        const struct lane_outcome *outcome = &replay->outcomes[lane - walk->lanes->all.items];
        if (!is_first_of_process(walk->lanes, lane))
            continue;
        replay->start = lane->origin < replay->start ? lane->origin : replay->start;
        if (outcome->predicted_end > replay->predicted_end)
            replay->predicted_end = outcome->predicted_end;
        if (outcome->end > replay->end) {
            replay->end = outcome->end;
            replay->last_lane = (uint32_t)(lane - walk->lanes->all.items);
        }
    }
    replay->has_overflowed = walk->messages.has_overflowed || walk->meetings.has_overflowed;
}

void replay_lanes(struct lanes *lanes, struct replay *replay)
{
    size_t count = lanes->all.count;
    struct walk walk = {lanes,
                        replay,
                        NEW_ARRAY(struct walker, count),
                        NEW_ARRAY(struct party, count),
                        NEW_ARRAY(struct history, count),
                        .patience = lanes->is_whole ? WORST_CLOCK_ERROR : CLOCK_ERROR,
                        lanes->is_whole ? PUNCTUAL_KINDS : MEETING_KINDS};
    replay->outcomes = NEW_ARRAY(struct lane_outcome, count);
    set_out(&walk);
    for (size_t turns = 0; walk.queue.count; turns++) {
        const struct lane *first = lanes->all.items;
        if (!(turns % 4096))
            progress_show("replaying the calls", walk.walkers->reader.bytes_read,
                          first->end_of_pieces - first->first_piece + 1);
        advance(&walk, queue_pop(&walk.queue).subject);
    }
    progress_end();
    sum_up(&walk);
    for (size_t i = 0; i < count; i++) {
        call_reader_free(&walk.walkers[i].reader);
        free(walk.histories[i].ring.items);
        free(walk.parties[i].sides.items);
        free(walk.parties[i].meetings.items);
    }
    messages_free(&walk.messages);
    meetings_free(&walk.meetings);
    blame_free(&walk.blame);
    index_free(&walk.places);
    index_free(&walk.awaited);
    free(walk.awaited_nanoseconds.items);
    free(walk.needs.peers.items);
    free(walk.queue.items);
    free(walk.running_lanes);
    free(walk.first_lanes);
    free(walk.walkers);
    free(walk.parties);
    free(walk.histories);
}

void replay_free(struct replay *replay)
{
    free(replay->outcomes);
    free(replay->places.items);
    spill_free(&replay->waits);
    suspects_free(&replay->suspects);
}
