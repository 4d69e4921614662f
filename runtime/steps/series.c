#include "runtime/steps/series.h"

#include <string.h>

enum {
    /* In nanoseconds. They are not measured, since a thread that was pushed aside would overpay. */
    COST_OF_NODE = 3,
    COST_OF_STRETCH = 500,
    MOST_NODES = 1 << 18,
};

static struct moment moment_now(const struct step_series *series)
{
    const struct prof_thread *thread = series->marker->thread;
    return (struct moment){series->marker->calls, thread->last_ticks, thread->paused_ticks};
}

static int64_t ticks_between(struct moment from, struct moment to)
{
    return to.ticks - from.ticks - (to.paused_ticks - from.paused_ticks);
}

static void double_bins(struct step_series *series)
{
    for (size_t i = 0; i < STEP_BINS / 2; i++) {
        struct step_bin a = series->bins[2 * i], b = series->bins[2 * i + 1];
        series->bins[i] = (struct step_bin){a.count + b.count, a.spikes + b.spikes,
                                            a.ticks + b.ticks, a.spike_ticks + b.spike_ticks,
                                            a.longest > b.longest ? a.longest : b.longest};
    }
    memset(series->bins + STEP_BINS / 2, 0, sizeof series->bins / 2);
    series->bin_shift++;
}

/* Against the median of the steps on both sides, so that a lasting change is no spike. */
static bool is_spike(const struct step_series *series, uint64_t position)
{
    uint64_t first = position > NEIGHBOURS ? position - NEIGHBOURS : 0, much_shorter = 0;
    uint64_t end =
        position + NEIGHBOURS < series->measured ? position + NEIGHBOURS + 1 : series->measured;
    int64_t ticks = series->recent[position % RECENT_STEPS].ticks;
    for (uint64_t other = first; other < end; other++)
        much_shorter += SPIKE_FACTOR * series->recent[other % RECENT_STEPS].ticks < ticks;
    return 2 * much_shorter > end - first;
}

static void add_to_trend(struct step_series *series, uint64_t position)
{
    struct step step = series->recent[position % RECENT_STEPS];
    if (!step.number) /* in a copy that was torn */
        return;
    while ((step.number - 1) >> series->bin_shift >= STEP_BINS)
        double_bins(series);
    struct step_bin *bin = &series->bins[(step.number - 1) >> series->bin_shift];
    bin->count++;
    bin->ticks += step.ticks;
    bin->longest = step.ticks > bin->longest ? step.ticks : bin->longest;
    if (is_spike(series, position)) {
        bin->spikes++;
        bin->spike_ticks += step.ticks;
    }
}

/* Returns its place if it is among the slowest. */
static struct slow_step *add_step(struct step_series *series, struct step step)
{
    series->ticks += step.ticks;
    series->recent[series->measured++ % RECENT_STEPS] = step;
    if (series->measured > NEIGHBOURS)
        add_to_trend(series, series->measured - 1 - NEIGHBOURS);

    bool has_room = series->slow_count < SLOWEST_STEPS;
    if (!has_room && step.ticks <= series->slowest[series->least_slow].step.ticks)
        return NULL;
    struct slow_step *slow = &series->slowest[has_room ? series->slow_count++ : series->least_slow];
    slow->step = step;
    slow->stretch.count = 0;
    for (size_t i = 0; i < series->slow_count; i++)
        if (series->slowest[i].step.ticks < series->slowest[series->least_slow].step.ticks)
            series->least_slow = i;
    return slow;
}

static void add_node(struct stretch *stretch, const struct prof_node *node, int64_t ticks)
{
    if (ticks <= 0)
        return;
    enum activity activity = kind_activity(node->region->kind);
    stretch->ticks += ticks;
    stretch->waiting += activity == ACTIVITY_MPI || activity == ACTIVITY_WAIT ? ticks : 0;
    size_t at = stretch->node_count;
    stretch->node_count += at < STRETCH_NODES;
    for (; at && stretch->nodes[at - 1].ticks < ticks; at--)
        if (at < STRETCH_NODES)
            stretch->nodes[at] = stretch->nodes[at - 1];
    if (at < STRETCH_NODES)
        stretch->nodes[at] = (struct node_time){node->index, ticks};
}

static int64_t baseline_of(const struct step_series *series, const struct prof_node *node,
                           enum baseline_use use)
{
    size_t place = node->index - series->owner->index;
    const struct baselines *baselines = series->baselines;
    if (!series->baseline_count) /* the nodes from the marker on are no older than the first step */
        return node->index < series->marker->index ? node->amounts[0] : 0;
    return baselines && place < series->baseline_count && place < baselines->capacity
               ? baselines->ticks[place][use]
               : 0;
}

/* Begins a stretch with the nodes after the owner; with `chosen`, only with those. */
static void add_nodes(const struct step_series *series, struct stretch *stretch,
                      enum baseline_use use, const bool *chosen, size_t node_count)
{
    stretch->ticks = stretch->waiting = stretch->node_count = 0;
    for (const struct prof_node *node = series->owner->next; node; node = node->next)
        if (!chosen || (node->index < node_count && chosen[node->index]))
            add_node(stretch, node, node->amounts[0] - baseline_of(series, node, use));
}

/* Gives the rest of the time to the owner. */
static void end_stretch(const struct step_series *series, struct stretch *stretch,
                        struct moment from, struct moment to)
{
    add_node(stretch, series->owner, ticks_between(from, to) - stretch->ticks);
    stretch->first = from.step;
    stretch->count = to.step - from.step;
    stretch->sample_count = (uint32_t)profrt_history_between(
        series->owner->thread->history, from.ticks, to.ticks, stretch->samples, STRETCH_SAMPLES);
}

static void measure_stretch(const struct step_series *series, struct stretch *stretch,
                            enum baseline_use use, struct moment to)
{
    add_nodes(series, stretch, use, NULL, 0);
    end_stretch(series, stretch, series->baseline_moments[use], to);
}

static struct stretch *new_period(struct step_series *series, size_t most)
{
    if (series->period_count >= most) {
        series->period_count = most - 1;
        memmove(series->periods, series->periods + 1, (most - 1) * sizeof *series->periods);
    }
    return &series->periods[series->period_count++];
}

static bool make_room(struct step_series *series, size_t node_count)
{
    const struct baselines *old = series->baselines;
    if (old && old->capacity >= node_count)
        return true;
    size_t capacity = node_count + node_count / 2;
    profrt_begin_work();
    struct baselines *larger = profrt_arena_allocate(
        &series->marker->thread->arena, sizeof *larger + capacity * sizeof *larger->ticks);
    if (larger) {
        larger->capacity = capacity;
        if (old)
            memcpy(larger->ticks, old->ticks, old->capacity * sizeof *old->ticks);
        series->baselines = larger;
    }
    profrt_end_work();
    return larger;
}

static void take_baselines(struct step_series *series, struct moment now, bool begins_period)
{
    struct baselines *baselines = series->baselines;
    size_t place = 0; /* it is checked, since a signal handler may add nodes meanwhile */
    for (const struct prof_node *node = series->owner; node && place < baselines->capacity;
         node = node->next, place++) {
        baselines->ticks[place][FOR_STEPS] = node->amounts[0];
        if (begins_period || place >= series->baseline_count)
            baselines->ticks[place][FOR_PERIODS] = begins_period ? node->amounts[0] : 0;
    }
    series->baseline_count = place;
    series->baseline_moments[FOR_STEPS] = now;
    if (begins_period)
        series->baseline_moments[FOR_PERIODS] = now;
}

/* A slow step may overdraw the allowance, so that the ordinary ones cannot starve it. */
static void read_tree(struct step_series *series, struct slow_step *slow, struct moment now,
                      int64_t allowance)
{
    size_t node_count = series->marker->thread->newest_node->index + 1 - series->owner->index;
    int64_t cost = (int64_t)node_count * COST_OF_NODE;
    slow = series->baseline_moments[FOR_STEPS].step ? slow : NULL;
    cost += slow ? cost + COST_OF_STRETCH : 0;
    if (series->spent + cost > (slow ? 2 * allowance : allowance) || node_count > MOST_NODES ||
        !make_room(series, node_count))
        return;
    series->spent += cost;
    if (slow)
        measure_stretch(series, &slow->stretch, FOR_STEPS, now);
    uint64_t period_start = series->baseline_moments[FOR_PERIODS].step;
    bool begins_period = now.step >= 2 * period_start;
    if (begins_period && period_start)
        measure_stretch(series, new_period(series, KEPT_PERIODS), FOR_PERIODS, now);
    take_baselines(series, now, begins_period);
}

void profrt_series_begin(struct step_series *series, struct prof_node *marker,
                         const struct prof_node *owner, int64_t first_ticks)
{
    if (series->owner) /* a new one is left untouched, and so takes no memory yet */
        memset(series, 0, offsetof(struct step_series, baselines));
    series->owner = owner;
    series->owner_calls = owner->calls;
    series->marker = marker;
    series->start = moment_now(series);
    if (first_ticks) {
        series->start.step--;
        series->start.ticks = first_ticks;
        series->baseline_moments[FOR_STEPS] = series->start;
    }
    series->latest = series->start;
}

void profrt_series_next_step(struct step_series *series, int64_t allowance)
{
    struct moment now = moment_now(series), before = series->latest;
    struct slow_step *slow = NULL;
    if (series->owner->calls != series->owner_calls) {
        /* The loop has ended and begun again, and the time between is no step's. */
        series->owner_calls = series->owner->calls;
        memset(series->baseline_moments, 0, sizeof series->baseline_moments);
    } else if (now.step > before.step) {
        slow = add_step(series, (struct step){before.step, ticks_between(before, now)});
    }
    series->latest = now;
    read_tree(series, slow, now, allowance);
}

static int64_t least_recent_ticks(const struct step_series *series)
{
    int64_t least = series->recent[0].ticks;
    for (size_t i = 1; i < RECENT_STEPS && i < series->measured; i++)
        least = series->recent[i].ticks < least ? series->recent[i].ticks : least;
    return least;
}

/* Nothing marks the end of the last step. The owner's own time may go on after the loop, so it
   counts only as far as it makes the step an ordinary one. */
static void add_last_step(struct step_series *series, const bool *is_in_loop, size_t node_count)
{
    struct moment from = series->baseline_moments[FOR_STEPS], last = series->latest, end = last;
    struct stretch stretch;
    add_nodes(series, &stretch, FOR_STEPS, is_in_loop, node_count);
    int64_t own = series->owner->amounts[0] - baseline_of(series, series->owner, FOR_STEPS);
    int64_t ticks = stretch.ticks - ticks_between(from, last), usual = least_recent_ticks(series);
    if (ticks < usual)
        ticks = ticks + own < usual ? ticks + own : usual;
    if (ticks <= 0)
        return;
    end.step++;
    end.ticks += ticks;
    end_stretch(series, &stretch, from, end);
    struct slow_step *slow = add_step(series, (struct step){last.step, ticks});
    if (slow)
        slow->stretch = stretch;
}

/* From the baselines alone, since the nodes have gone on. */
static void add_open_period(struct step_series *series)
{
    struct moment from = series->baseline_moments[FOR_PERIODS];
    struct moment to = series->baseline_moments[FOR_STEPS];
    if (!from.step || to.step <= from.step)
        return;
    struct stretch *stretch = new_period(series, KEPT_PERIODS + 1);
    stretch->ticks = stretch->waiting = stretch->node_count = 0;
    for (const struct prof_node *node = series->owner->next; node; node = node->next)
        add_node(stretch, node,
                 baseline_of(series, node, FOR_STEPS) - baseline_of(series, node, FOR_PERIODS));
    end_stretch(series, stretch, from, to);
}

void profrt_series_complete(struct step_series *copy, const bool *is_in_loop, size_t node_count)
{
    add_open_period(copy);
    if (is_in_loop && copy->baseline_moments[FOR_STEPS].step &&
        copy->latest.step == copy->marker->calls && !(copy->marker->flags & NODE_UNTIMED))
        add_last_step(copy, is_in_loop, node_count);
    for (uint64_t position = copy->measured > NEIGHBOURS ? copy->measured - NEIGHBOURS : 0;
         position < copy->measured; position++)
        add_to_trend(copy, position);
}
