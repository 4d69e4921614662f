#include "runtime/steps/candidates.h"

#include <string.h>

#include "runtime/record/charge.h"
#include "runtime/record/metrics.h"
#include "runtime/record/pauses.h"
#include "runtime/system/clock.h"

enum {
    CALLS_TO_JUDGE = 16,
    KEPT_TWINS = 3,
    TIME_PER_WATCHED_CALL = 100,
    TIME_PER_INPUT = 2000, /* microseconds of steps, before the kernel is asked what they read */
    /* Reading the tree takes 1/400 of the time, after an advance that shrinks as series come and
     * go. */
    TIME_PER_READING = 400,
    ADVANCE = 50000, /* nanoseconds */
};

struct step_series *_Atomic profrt_step_series[MOST_SERIES];

static struct prof_node *markers[MOST_SERIES]; /* side by side, to be searched quickly */
static size_t series_count, series_so_far;
static const char *chosen_name;
static int64_t ticks_per_microsecond;

#define FOR_EACH_SERIES(place)                               \
    for (size_t place = 0; (place) < MOST_SERIES; (place)++) \
        if (markers[place])

static size_t place_of(const struct prof_node *marker)
{
    size_t place = 0;
    while (place < MOST_SERIES && markers[place] != marker)
        place++;
    return place;
}

static void drop_series(size_t place)
{
    markers[place] = profrt_step_series[place]->marker = NULL;
    series_count--;
}

/* OpenCL's C++ bindings retain and release objects all through a program, in no loop. */
static bool is_opencl_housekeeping(const struct prof_region *region)
{
    return region->kind == KIND_GPU_API && !strncmp(region->name, "cl", 2) &&
           strncmp(region->name, "clEnqueue", strlen("clEnqueue")) != 0;
}

static bool may_mark_steps(const struct prof_node *node)
{
    if (node->flags & (NODE_RECURSIVE | NODE_FOLDED) || !node->parent)
        return false;
    if (!chosen_name)
        return node->region->kind != KIND_WAIT && node->region->kind != KIND_IO &&
               !is_opencl_housekeeping(node->region);
    /* With or without its scopes and its parameters. */
    const char *name = node->region->name, *at = strstr(name, chosen_name);
    for (; at; at = strstr(at + 1, chosen_name)) {
        char next = at[strlen(chosen_name)];
        if ((at == name || at[-1] == ':' || at[-1] == '.') && (!next || next == '('))
            return true;
    }
    return false;
}

/* Do earlier calls in the same loop mark the same steps? One is not enough, since it may come from
   just before the loop, which shows only at the end. */
static bool has_twins(const struct step_series *series)
{
    int64_t earliest = series->start.ticks - 2 * series->ticks / (int64_t)series->latest.step;
    size_t twins = 0;
    FOR_EACH_SERIES (place) {
        const struct step_series *other = profrt_step_series[place];
        twins += other->owner == series->owner && other->marker->calls == series->marker->calls &&
                 other->start.ticks < series->start.ticks && other->start.ticks > earliest;
    }
    return twins >= KEPT_TWINS;
}

/* It is, if an outer loop has steps. `since` is when the node had half as many calls. */
static bool is_needless(const struct prof_node *node, const struct step_series *series,
                        int64_t since)
{
    FOR_EACH_SERIES (place) {
        const struct step_series *other = profrt_step_series[place];
        if (other->owner != node->parent && other->measured >= CALLS_TO_JUDGE / 2 &&
            other->latest.ticks > since && profrt_tree_is_within(node->parent, other->owner))
            return true;
    }
    return series && has_twins(series);
}

static bool yields_to(const struct step_series *series, const struct prof_node *node, int64_t since)
{
    if (series->owner != node->parent)
        return !profrt_tree_is_within(node->parent, series->owner);
    return series->latest.ticks < since || has_twins(series);
}

/* A free place, or that of the shortest series that may be given up; MOST_SERIES if there is none.
 */
static size_t place_for(const struct prof_node *node, int64_t since)
{
    size_t best = place_of(NULL);
    if (best < MOST_SERIES)
        return best;
    FOR_EACH_SERIES (place)
        if ((best == MOST_SERIES ||
             profrt_step_series[place]->ticks < profrt_step_series[best]->ticks) &&
            yields_to(profrt_step_series[place], node, since))
            best = place;
    if (best < MOST_SERIES)
        drop_series(best);
    return best;
}

static void next_step(struct prof_thread *thread, struct step_series *series)
{
    int64_t microseconds = (thread->last_ticks - series->start.ticks) / ticks_per_microsecond;
    int64_t sharers = 1 + (int64_t)series_count / 4;
    int64_t advance = ADVANCE / (1 + (int64_t)series_so_far / MOST_SERIES);
    profrt_series_next_step(series, advance + microseconds * 1000 / (TIME_PER_READING * sharers));
}

static bool add_series(struct prof_thread *thread, struct prof_node *node, int64_t since)
{
    size_t place = place_for(node, since);
    if (place == MOST_SERIES)
        return false;
    if (!profrt_step_series[place]) {
        profrt_begin_work();
        profrt_step_series[place] =
            profrt_arena_allocate(&thread->arena, sizeof(struct step_series));
        profrt_end_work();
    }
    struct step_series *series = profrt_step_series[place];
    if (!series)
        return false;
    profrt_series_begin(series, node, chosen_name ? thread->root : node->parent,
                        node->calls == 2 ? since : 0);
    markers[place] = node;
    series_count++;
    series_so_far++;
    next_step(thread, series);
    return true;
}

/* A watched call is always timed, which costs far more when there are counters to read. */
static int64_t shortest_step(void)
{
    int64_t usual = SHORTEST_STEP * ticks_per_microsecond;
    int64_t affordable = TIME_PER_WATCHED_CALL * profrt_timed_call_ticks;
    return chosen_name || usual > affordable ? usual : affordable;
}

/* Whenever a node's calls have doubled. Returns whether to go on watching it. */
static bool review(struct prof_thread *thread, struct prof_node *node, size_t place, int64_t since)
{
    struct step_series *series = place < MOST_SERIES ? profrt_step_series[place] : NULL;
    int64_t each = (thread->last_ticks - since) / (int64_t)(node->calls / 2);
    bool is_fit = each >= shortest_step() && (chosen_name || node->calls > node->parent->calls);
    bool is_judged = node->calls >= CALLS_TO_JUDGE;
    if (is_judged && (!is_fit || (!chosen_name && is_needless(node, series, since))))
        return false;
    if (series && !chosen_name && series->ticks >= TIME_PER_INPUT * ticks_per_microsecond)
        series->reads_input = profrt_steps_read_input(&series->input, node->calls);
    return series || (is_fit && add_series(thread, node, since)) || !is_judged;
}

static void note_call(struct prof_thread *thread, struct prof_node *node)
{
    static bool is_interrupted; /* so it seems to the probes of a signal handler */
    if (is_interrupted || (profrt_pauses.active && node->calls))
        return;
    is_interrupted = true;
    size_t place = node->calls > 1 ? place_of(node) : MOST_SERIES, count = series_count;
    if (place < MOST_SERIES)
        next_step(thread, profrt_step_series[place]);
    if (!(node->calls & (node->calls - 1))) {
        bool is_watched = node->calls < 2 ? may_mark_steps(node)
                                          : review(thread, node, place, node->watched_ticks);
        node->watched_ticks = thread->last_ticks;
        node->flags =
            is_watched ? node->flags | NODE_WATCHED : node->flags & ~(unsigned)NODE_WATCHED;
        if (!is_watched && place < MOST_SERIES)
            drop_series(place);
    }
    /* The page faults and cache misses of keeping a series are not the program's. */
    if (profrt_metrics.count > 1 && (place < MOST_SERIES || series_count != count))
        profrt_counters_charge(thread, NULL);
    is_interrupted = false;
}

void profrt_watch_for_steps(struct prof_thread *thread, const char *marker_name)
{
    FOR_EACH_SERIES (place)
        drop_series(place);
    FOR_EACH_NODE (node, thread) /* those that a child of fork has inherited */
        node->flags |= node->parent ? NODE_WATCHED : 0;
    chosen_name = marker_name;
    ticks_per_microsecond = 1 + (int64_t)(1000 / profrt_nanoseconds_per_tick());
    thread->note_call = note_call;
}
