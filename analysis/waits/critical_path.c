#include "analysis/waits/critical_path.h"

#include <math.h>

enum {
    MOST_DRAWN = 4000
};

struct follower {
    struct call_reader reader;
    double covered; /* of the lane's time on the path, by calls that are in the lane */
};

static double overlap(const struct segment *segment, int64_t begin, int64_t end)
{
    int64_t from = begin > segment->start ? begin : segment->start;
    int64_t to = end < segment->end ? end : segment->end;
    return to > from ? (double)(to - from) : 0;
}

static bool holds_gaps(const struct call_reader *reader)
{
    return !reader->lanes->is_traced && reader->call.follows_gap && !reader->call.kinds;
}

static void follow_segment(double *by_path, struct follower *follower,
                           const struct segment *segment)
{
    struct call_reader *reader = &follower->reader;
    const struct lane_call *call = &reader->call;
    for (bool has_call = reader->bytes_read ? !reader->in.failed : read_call(reader); has_call;
         has_call = read_call(reader)) {
        if (holds_gaps(reader))
            return;
        double working = overlap(segment, call->begin, call->start);
        FOR_EACH (work, call->work)
            by_path[work->path] +=
                working > 0 ? work->nanoseconds * working / (double)(call->start - call->begin) : 0;
        by_path[call->path] += overlap(segment, call->start, call->end);
        follower->covered += overlap(segment, call->begin, call->end);
        if (call->end >= segment->end)
            return;
    }
    cursor_fail(&reader->in);
}

/* In its gaps a lane is taken to do what it did in all of them. Returns how much of that is
 * waiting. */
static double fill_gaps(double *by_path, struct call_reader *reader, double nanoseconds,
                        double waited)
{
    while (!holds_gaps(reader))
        if (!read_call(reader))
            return 0;
    double total = 1, in_calls = 1, waiting = 0;
    FOR_EACH (work, reader->call.work)
        total += work->nanoseconds;
    FOR_EACH (site, reader->lane->sites)
        in_calls += site->nanoseconds;
    FOR_EACH (work, reader->call.work) {
        double part = nanoseconds * work->nanoseconds / total;
        double hidden = role_of(reader->lanes, work->path) == ROLE_RESTING ? part
                        : may_hide_waiting(reader->lanes, work->path)
                            ? part * fmin(1, waited / in_calls)
                            : 0;
        by_path[work->path] += part - hidden;
        waiting += hidden;
    }
    return waiting;
}

/* In a gap the path cannot cross to the lanes that were waited for. */
static void give_to_causes(double *by_path, const struct origins *origins, double waiting)
{
    double caused = 1;
    FOR_EACH (origin, origins->all)
        caused += origin->total;
    FOR_EACH (origin, origins->all)
        by_path[origin->path] += waiting * origin->total / caused;
}

struct critical_path follow_critical_path(const struct lanes *lanes, const struct replay *replay,
                                          struct origins *origins)
{
    size_t count = lanes->all.count;
    struct critical_path path = {.by_path = NEW_ARRAY(double, lanes->paths.count),
                                 NEW_ARRAY(double, count)};
    struct follower *followers = NEW_ARRAY(struct follower, count);
    for (size_t i = 0; i < count; i++)
        followers[i].reader = (struct call_reader){.lanes = lanes, &lanes->all.items[i]};
    bool is_merged = spill_size(&origins->critical_path) > MOST_DRAWN * sizeof(struct segment);
    int64_t shortest = is_merged ? (replay->end - replay->start) / MOST_DRAWN + 1 : 0;
    int64_t drawn_until = replay->start;
    for (struct segment segment; spill_pop(&origins->critical_path, &segment, sizeof segment);) {
        follow_segment(path.by_path, &followers[segment.lane], &segment);
        path.by_lane[segment.lane] += (double)(segment.end - segment.start);
        if (segment.end - drawn_until >= shortest) {
            APPEND(path.drawn, (struct segment){is_merged ? drawn_until : segment.start,
                                                segment.end, segment.lane});
            drawn_until = segment.end;
        }
    }
    double waiting = 0;
    for (size_t i = 0; i < count; i++) {
        if (lanes->period > 0 && path.by_lane[i] > followers[i].covered)
            waiting +=
                fill_gaps(path.by_path, &followers[i].reader,
                          path.by_lane[i] - followers[i].covered, replay->outcomes[i].waited);
        call_reader_free(&followers[i].reader);
    }
    give_to_causes(path.by_path, origins, waiting);
    free(followers);
    return path;
}

void critical_path_free(struct critical_path *path)
{
    free(path->by_path);
    free(path->by_lane);
    free(path->drawn.items);
}
