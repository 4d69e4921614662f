#include "analysis/waits/critical_path.h"

#include <math.h>

enum {
    MOST_DRAWN = 4000
};

struct following {
    const struct lanes *lanes;
    struct critical_path path;
    double *waiting_parts; /* by lane: how much of the time in its calls is waiting */
    double hidden_waiting;
};

static double part_within(const struct segment *segment, int64_t begin, int64_t end)
{
    int64_t from = begin > segment->start ? begin : segment->start,
            to = end < segment->end ? end : segment->end;
    return to > from ? (double)(to - from) / (double)(end - begin) : 0;
}

static void follow_segment(struct following *following, struct call_reader *reader,
                           const struct segment *segment)
{
    const struct lane_call *call = &reader->call;
    double *by_path = following->path.by_path;
    for (bool has_call = reader->bytes_read ? !reader->in.failed : read_call(reader); has_call;
         has_call = read_call(reader)) {
        if (call->end <= segment->start)
            continue;
        double part = part_within(segment, call->begin, call->start);
        FOR_EACH (work, call->work) {
            double waiting = call->follows_gap && may_hide_waiting(following->lanes, work->path)
                                 ? following->waiting_parts[segment->lane]
                                 : 0;
            by_path[work->path] += part * work->nanoseconds * (1 - waiting);
            following->hidden_waiting += part * work->nanoseconds * waiting;
        }
        by_path[call->path] +=
            part_within(segment, call->start, call->end) * (double)(call->end - call->start);
        if (call->end >= segment->end)
            return;
    }
    cursor_fail(&reader->in);
}

/* In a gap the path cannot cross to the lanes that were waited for, so those waits go to their
   usual causes. What was logged then stands for the whole run. */
static void fill_gaps(struct following *following, const struct replay *replay,
                      const struct origins *origins)
{
    double caused = 0, total = 0, *by_path = following->path.by_path;
    FOR_EACH (origin, origins->all)
        caused += origin->total;
    FOR_EACH (origin, origins->all)
        by_path[origin->path] +=
            caused > 0 ? following->hidden_waiting * origin->total / caused : 0;
    double edges = 0;
    for (uint32_t path = 0; path < following->lanes->paths.count; path++)
        *(role_of(following->lanes, path) == ROLE_MPI_EDGE ? &edges : &total) += by_path[path];
    for (uint32_t path = 0; total > 0 && path < following->lanes->paths.count; path++)
        if (role_of(following->lanes, path) != ROLE_MPI_EDGE)
            by_path[path] *= fmax(0, (double)(replay->end - replay->start) - edges) / total;
}

struct critical_path follow_critical_path(const struct lanes *lanes, const struct replay *replay,
                                          struct origins *origins)
{
    size_t count = lanes->all.count;
    struct following following = {
        lanes,
        {.by_path = NEW_ARRAY(double, lanes->paths.count), NEW_ARRAY(double, count)},
        NEW_ARRAY(double, count),
        0};
    struct critical_path *path = &following.path;
    struct call_reader *readers = NEW_ARRAY(struct call_reader, count);
    for (size_t i = 0; i < count; i++) {
        readers[i] = (struct call_reader){.lanes = lanes, &lanes->all.items[i]};
        double in_calls = 1;
        FOR_EACH (site, lanes->all.items[i].sites)
            in_calls += site->nanoseconds;
        following.waiting_parts[i] = fmin(1, replay->outcomes[i].waited / in_calls);
    }
    bool is_merged = spill_size(&origins->critical_path) > MOST_DRAWN * sizeof(struct segment);
    int64_t shortest = is_merged ? (replay->end - replay->start) / MOST_DRAWN + 1 : 0,
            drawn_until = replay->start;
    for (struct segment segment; spill_pop(&origins->critical_path, &segment, sizeof segment);) {
        follow_segment(&following, &readers[segment.lane], &segment);
        path->by_lane[segment.lane] += (double)(segment.end - segment.start);
        if (segment.end - drawn_until >= shortest) {
            APPEND(path->drawn, (struct segment){is_merged ? drawn_until : segment.start,
                                                 segment.end, segment.lane});
            drawn_until = segment.end;
        }
    }
    if (lanes->period > 0)
        fill_gaps(&following, replay, origins);
    for (size_t i = 0; i < count; i++)
        call_reader_free(&readers[i]);
    free(readers);
    free(following.waiting_parts);
    return *path;
}

void critical_path_free(struct critical_path *path)
{
    free(path->by_path);
    free(path->by_lane);
    free(path->drawn.items);
}
