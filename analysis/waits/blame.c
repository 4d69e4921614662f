#include "analysis/waits/blame.h"

/* Of the largest. Smaller shares go to the others, which keeps what is stored of a wait short. */
#define LEAST_SHARE 0.005
/* Of a lane's time on a path. Less is jitter. */
#define LEAST_HEAD_START 0.2

enum {
    LONGEST_CHAINS = 512, /* stretches */
    /* A short wait is followed for fewer, so that the time taken grows no faster than the run's. */
    NANOSECONDS_PER_STRETCH = 250,
};

/* The nanoseconds on one path. */
struct comparison {
    double late, own;
    uint32_t shares, last_share; /* one for each lane with a part in `late` */
    double above_mean;
    bool is_touched;
};

struct waiting {
    double known, unknown;
    double whole; /* the same waits as `known`, without cutting them to the interval */
};

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline void add_work(struct blame *blame, uint32_t lane, uint32_t path, double nanoseconds,
                            bool is_late)
{
    if (path & SAMPLED) {
        APPEND(blame->samples, (struct share){lane, path & ~SAMPLED,
                                              (float)(is_late ? nanoseconds : -nanoseconds)});
        return;
    }
    struct comparison *sums = &blame->by_path.items[path];
    if (!sums->is_touched) {
        APPEND(blame->touched, path);
        *sums = (struct comparison){.last_share = NONE, .is_touched = true};
    }
    if (!is_late) {
        sums->own += nanoseconds;
        return;
    }
    sums->late += nanoseconds;
    uint32_t at = sums->last_share;
    while (at != NONE && blame->shares.items[at].lane != lane)
        at = blame->same_path.items[at];
    if (at == NONE) {
        APPEND(blame->same_path, sums->last_share);
        at = sums->last_share = (uint32_t)blame->shares.count;
        APPEND(blame->shares, (struct share){lane, path, 0});
        sums->shares++;
    }
    blame->shares.items[at].part += (float)nanoseconds;
}

static void start_afresh(struct blame *blame)
{
    FOR_EACH (path, blame->touched)
        blame->by_path.items[*path].is_touched = false;
    blame->touched.count = blame->shares.count = blame->same_path.count = blame->samples.count = 0;
    blame->passed_on = 0;
}

/* The last moment at which a group that holds both was level. */
static int64_t group_level(const struct history *waiter, const struct history *late, int64_t before)
{
    int64_t level = INT64_MIN;
    for (size_t i = 0; i < REMEMBERED_GROUPS; i++) {
        const struct level *group = &waiter->groups[i];
        if (group->with && group->own > level && group->with == late->groups[i].with &&
            group->own < before)
            level = group->own;
    }
    return level;
}

static struct level last_level(const struct history *histories, const struct lateness *lateness,
                               int64_t of_group)
{
    const struct history *waiter = &histories[lateness->waiter.lane],
                         *late = &histories[lateness->late.lane];
    if (lateness->is_from_start)
        return (struct level){0, lateness->start, lateness->start};
    struct level level = waiter->peers[lateness->late.lane % REMEMBERED_PEERS];
    if (level.with != lateness->late.lane + 1ULL || level.own > lateness->start ||
        level.own < of_group)
        level.own = level.theirs = of_group;
    if (level.own < waiter->known_since || level.theirs < late->known_since)
        level.own = level.theirs = later(waiter->known_since, late->known_since);
    return level;
}

static inline double part_after(const struct stretch *stretch, int64_t from)
{
    double inside = (double)(stretch->end - from);
    return inside < stretch->span ? stretch->nanoseconds * inside / stretch->span
                                  : stretch->nanoseconds;
}

static inline struct waiting sum_up(struct blame *blame, const struct history *histories,
                                    struct position at, int64_t from, bool is_late)
{
    struct waiting waiting = {0};
    for (const struct stretch *stretch;
         (stretch = stretch_before(&histories[at.lane], at.count)) && stretch->end > from;
         at.count--) {
        double amount = part_after(stretch, from);
        if (!(stretch->path & OWN_WAIT)) {
            add_work(blame, at.lane, stretch->path, amount, is_late);
        } else if (stretch->path == UNKNOWN_WAIT) {
            waiting.unknown += amount;
        } else {
            if (is_late) {
                blame->first_wait = stretch->path & ~OWN_WAIT;
                blame->last_wait = waiting.whole > 0 ? blame->last_wait : blame->first_wait;
            }
            waiting.known += amount;
            waiting.whole += stretch->nanoseconds;
        }
    }
    return waiting;
}

/* False if they do not meet, or reach the level, within what is known and worth following. */
static bool compare_chains(struct blame *blame, const struct history *histories,
                           const struct lateness *lateness, int64_t level)
{
    struct position ends[2] = {lateness->waiter, lateness->late};
    int64_t worth = (lateness->ready - lateness->start) / NANOSECONDS_PER_STRETCH;
    for (int64_t left = worth < LONGEST_CHAINS ? worth : LONGEST_CHAINS; left; left--) {
        if (ends[0].lane == ends[1].lane && ends[0].count == ends[1].count)
            return true;
        const struct stretch *own = stretch_before(&histories[ends[0].lane], ends[0].count);
        const struct stretch *late = stretch_before(&histories[ends[1].lane], ends[1].count);
        if (!own || !late)
            return false;
        bool is_late = ends[0].lane == ends[1].lane ? (int32_t)(ends[1].count - ends[0].count) > 0
                                                    : late->end > own->end;
        const struct stretch *stretch = is_late ? late : own;
        struct position *end = &ends[is_late];
        if (stretch->end <= level)
            return true;
        if (stretch->path == UNKNOWN_WAIT || stretch->end <= histories[end->lane].known_since)
            return false;
        if (stretch->path & OWN_WAIT) {
            *end = stretch->awaited;
        } else {
            add_work(blame, end->lane, stretch->path, part_after(stretch, later(level, 0)),
                     is_late);
            end->count--;
        }
    }
    return false;
}

/* Turns each share's nanoseconds into those of its delay, and returns their sum. Where several
   lanes have a path, the delay is that of those which took longer than the waiting chain's mean. */
static double keep_delays(struct blame *blame)
{
    FOR_EACH (share, blame->shares) {
        struct comparison *sums = &blame->by_path.items[share->path];
        double above = share->part - sums->own / sums->shares;
        share->part = above > 0 && sums->late > sums->own ? (float)above : 0;
        sums->above_mean += share->part;
    }
    double delay = 0, largest = 0, kept = 0;
    FOR_EACH (share, blame->shares) {
        const struct comparison *sums = &blame->by_path.items[share->path];
        if (share->part > 0 && sums->shares > 1)
            share->part *= (float)((sums->late - sums->own) / sums->above_mean);
        delay += share->part;
        largest = share->part > largest ? share->part : largest;
    }
    size_t count = 0;
    FOR_EACH (share, blame->shares) {
        if (share->part > LEAST_SHARE * largest) {
            kept += share->part;
            blame->shares.items[count++] = *share;
        }
    }
    blame->shares.count = count;
    FOR_EACH (share, blame->shares)
        share->part *= (float)(delay / kept);
    return delay;
}

/* Has the lane a wait between the moment and the position? */
static bool has_waited(const struct history *histories, struct position at, int64_t from)
{
    for (const struct stretch *stretch;
         (stretch = stretch_before(&histories[at.lane], at.count)) && stretch->end > from;
         at.count--)
        if (stretch->path & OWN_WAIT)
            return true;
    return false;
}

/* Returns the part of the late lane's lead that the waiting lane had done ahead. */
static double use_head_starts(struct blame *blame, struct history *waiter, double *waited)
{
    double used = 0, most = 0;
    for (struct head_start *ahead = waiter->head_starts;
         ahead < waiter->head_starts + REMEMBERED_HEAD_STARTS; ahead++) {
        struct comparison *sums = &blame->by_path.items[ahead->path];
        if (!(ahead->nanoseconds > 0) || !sums->is_touched || sums->late <= sums->own)
            continue;
        double part = sums->late - sums->own < ahead->nanoseconds ? sums->late - sums->own
                                                                  : ahead->nanoseconds;
        ahead->nanoseconds -= (float)part;
        sums->own += part;
        used += part;
        if (part > most) {
            most = part;
            blame->earlier_wait = ahead->wait;
            *waited = ahead->waited;
        }
    }
    return used;
}

static void keep_head_starts(const struct blame *blame, struct history *waiter,
                             const struct lateness *lateness)
{
    float waited = (float)(lateness->ready - lateness->start);
    FOR_EACH (path, blame->touched) {
        const struct comparison *sums = &blame->by_path.items[*path];
        if (sums->own - sums->late < LEAST_HEAD_START * sums->own + 1)
            continue;
        struct head_start *least = waiter->head_starts;
        for (struct head_start *ahead = least + 1;
             ahead < waiter->head_starts + REMEMBERED_HEAD_STARTS && least->path != *path; ahead++)
            least = ahead->path == *path || ahead->nanoseconds < least->nanoseconds ? ahead : least;
        if (sums->own - sums->late > least->nanoseconds)
            *least = (struct head_start){*path, lateness->number, (float)(sums->own - sums->late),
                                         waited};
    }
}

void find_blame(struct blame *blame, size_t path_count, struct history *histories,
                const struct lateness *lateness)
{
    while (blame->by_path.count < path_count)
        APPEND(blame->by_path, (struct comparison){0});
    int64_t of_group = group_level(&histories[lateness->waiter.lane],
                                   &histories[lateness->late.lane], lateness->ready);
    struct level level = last_level(histories, lateness, of_group);
    double waited = 0, more_waiting = 0;
    struct waiting late = {0};
    start_afresh(blame);
    if (lateness->is_from_start ||
        !(has_waited(histories, lateness->late, level.theirs) ||
          has_waited(histories, lateness->waiter, level.own)) ||
        !compare_chains(blame, histories, lateness, of_group)) {
        start_afresh(blame);
        late = sum_up(blame, histories, lateness->late, level.theirs, true);
        struct waiting own = sum_up(blame, histories, lateness->waiter, level.own, false);
        waited = late.known + late.unknown;
        more_waiting = waited > own.known + own.unknown ? waited - own.known - own.unknown : 0;
    }
    double waited_earlier = 1;
    double ahead = use_head_starts(blame, &histories[lateness->waiter.lane], &waited_earlier);
    keep_head_starts(blame, &histories[lateness->waiter.lane], lateness);
    double lead = keep_delays(blame) + more_waiting + ahead;
    blame->passed_back = ahead > 0 ? (float)(ahead / lead / waited_earlier) : 0;
    FOR_EACH (share, blame->shares)
        share->part /= (float)lead;
    FOR_EACH (sample, blame->samples)
        sample->part /= (float)lead;
    if (more_waiting > 0 && late.whole > 0)
        blame->passed_on = (float)(more_waiting / lead * late.known / waited / late.whole);
}

void blame_free(struct blame *blame)
{
    free(blame->shares.items);
    free(blame->samples.items);
    free(blame->by_path.items);
    free(blame->touched.items);
    free(blame->same_path.items);
}
