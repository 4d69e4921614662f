#include "analysis/trace/outline.h"

#include "analysis/support/progress.h"
#include "analysis/trace/events.h"

typedef LIST_OF(struct span) span_list;

struct sketch {
    struct outline outline;
    struct outline_limits limits;
    uint32_t *lane_of_stream;
    span_list *levels; /* of the lane being read, by depth */
};

static bool absorb(struct span *span, const struct span *next, int64_t resolution)
{
    if (next->end - span->start >= resolution)
        return false;
    span->end = next->end;
    span->busy += next->busy;
    span->calls += next->calls;
    span->lead += span->region == next->region ? next->lead : -next->lead;
    if (span->lead < 0) {
        span->lead = -span->lead;
        span->region = next->region;
    }
    return true;
}

/* Doubles the resolution, and returns how many spans remain. */
static size_t coarsen(struct sketch *sketch, struct lane *lane)
{
    size_t count = 0;
    lane->resolution = lane->resolution ? 2 * lane->resolution : 64;
    for (span_list *level = sketch->levels; level < sketch->levels + sketch->limits.depth;
         level++) {
        size_t kept = 0;
        FOR_EACH (span, *level)
            if (!kept || !absorb(&level->items[kept - 1], span, lane->resolution))
                level->items[kept++] = *span;
        count += level->count = kept;
    }
    return count;
}

/* Every message has the same chance to be among those kept. */
static void add_arrow(struct sketch *sketch, const struct trace_event *event, uint32_t lane)
{
    struct outline *outline = &sketch->outline;
    const struct trace_message *message = &event->message;
    uint32_t from = message->sender == NONE ? NONE : sketch->lane_of_stream[message->sender];
    if (from == NONE)
        return;
    struct arrow arrow = {from,        lane,           message->sent_time,
                          event->time, message->bytes, message->tag};
    outline->messages++;
    uint64_t slot = hash_number(1, outline->messages) % outline->messages;
    if (outline->arrows.count < sketch->limits.arrows)
        APPEND(outline->arrows, arrow);
    else if (slot < outline->arrows.count)
        outline->arrows.items[slot] = arrow;
}

static void fill_lane(struct sketch *sketch, struct trace *trace, struct trace_stream *stream)
{
    struct outline *outline = &sketch->outline;
    uint32_t number = sketch->lane_of_stream[stream - trace->streams.items];
    struct lane *lane = &outline->lanes.items[number];
    size_t count = 0, share = sketch->limits.spans / outline->lanes.count;
    size_t budget = share > 4 * sketch->limits.depth ? share : 4 * sketch->limits.depth;
    struct event_reader *reader = events_open(trace, stream);
    for (struct trace_event event; events_next(reader, &event);) {
        outline->start = event.time < outline->start ? event.time : outline->start;
        outline->end = event.time > outline->end ? event.time : outline->end;
        if (event.type == TRACE_RECEIVE)
            add_arrow(sketch, &event, number);
        if (event.type != TRACE_LEAVE)
            continue;
        if (event.depth >= sketch->limits.depth) {
            outline->deeper_calls++;
            continue;
        }
        int64_t length = event.time - event.call.start;
        struct span span = {event.call.start,      event.time, length, 1, event.call.region,
                            (uint32_t)event.depth, length};
        span_list *level = &sketch->levels[event.depth];
        if (level->count && absorb(&level->items[level->count - 1], &span, lane->resolution))
            continue;
        APPEND(*level, span);
        for (count++; count > budget;)
            count = coarsen(sketch, lane);
    }
    events_close(reader);
    for (size_t depth = 0; depth < sketch->limits.depth; depth++) {
        FOR_EACH (span, sketch->levels[depth])
            APPEND(lane->spans, *span);
        sketch->levels[depth].count = 0;
    }
}

static bool leads_process(const struct trace *trace, size_t stream)
{
    return !stream || trace->streams.items[stream - 1].owner != trace->streams.items[stream].owner;
}

static void choose_lanes(struct sketch *sketch, const struct trace *trace)
{
    size_t counts[2] = {0}, wanted[2], seen[2] = {0}, most = sketch->limits.lanes;
    for (size_t i = 0; i < trace->streams.count; i++)
        counts[leads_process(trace, i)]++;
    wanted[true] = counts[true] < most ? counts[true] : most;
    wanted[false] = counts[false] < most - wanted[true] ? counts[false] : most - wanted[true];
    for (size_t i = 0; i < trace->streams.count; i++) {
        bool leads = leads_process(trace, i);
        bool is_chosen =
            counts[leads] && seen[leads]++ * wanted[leads] % counts[leads] < wanted[leads];
        sketch->lane_of_stream[i] = is_chosen ? (uint32_t)sketch->outline.lanes.count : NONE;
        if (is_chosen)
            APPEND(sketch->outline.lanes, (struct lane){.stream = &trace->streams.items[i]});
    }
}

static int by_sending(const void *a, const void *b)
{
    return COMPARE(((const struct arrow *)a)->sent, ((const struct arrow *)b)->sent);
}

struct outline outline_of(struct trace *trace, struct outline_limits limits)
{
    struct sketch sketch = {{.start = INT64_MAX},
                            limits,
                            NEW_ARRAY(uint32_t, trace->streams.count),
                            NEW_ARRAY(span_list, limits.depth)};
    choose_lanes(&sketch, trace);
    for (size_t i = 0; i < trace->streams.count; i++)
        if (sketch.lane_of_stream[i] != NONE)
            fill_lane(&sketch, trace, &trace->streams.items[i]);
    if (sketch.outline.start > sketch.outline.end)
        sketch.outline.start = 0;
    SORT(sketch.outline.arrows, by_sending);
    for (size_t depth = 0; depth < limits.depth; depth++)
        free(sketch.levels[depth].items);
    free(sketch.levels);
    free(sketch.lane_of_stream);
    progress_end();
    return sketch.outline;
}

void outline_free(struct outline *outline)
{
    FOR_EACH (lane, outline->lanes)
        free(lane->spans.items);
    free(outline->lanes.items);
    free(outline->arrows.items);
}
