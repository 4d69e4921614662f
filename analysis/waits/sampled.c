#include "analysis/waits/sampled.h"

#include <math.h>

#include "analysis/sampling/past_samples.h"
#include "analysis/sampling/paths.h"

/* Of a routine's time. If the calls carry fewer of its samples, they do not tell when it ran. */
#define LEAST_SEEN 0.5

static bool is_shared_out(const struct run *run, const struct node *node)
{
    return node->parent != NONE &&
           (node->flags & NODE_UNTIMED || run->regions.items[node->region].kind == KIND_SAMPLE ||
            (!node->calls && node->flags & NODE_ESTIMATED));
}

/* An MPI call or a construct under sampled callers is a copy of one that lacks those callers. */
uint32_t *find_timed_nodes(const struct run *run, const struct profile *profile)
{
    uint32_t *timed = NEW_ARRAY(uint32_t, profile->nodes.count);
    struct index originals = {0};
    for (uint32_t i = 1; i < profile->nodes.count; i++) {
        const struct node *node = &profile->nodes.items[i];
        uint32_t above = timed[node->parent];
        timed[i] = is_shared_out(run, node) ? above : i;
        if (!is_of_library(run->regions.items[node->region].kind))
            continue;
        uint64_t key = (uint64_t)above << 32 | node->region;
        if (above == node->parent && timed[i] == i)
            index_add(&originals, key, i);
        else if (!node->calls && index_find(&originals, key) != NONE)
            timed[i] = index_find(&originals, key);
    }
    index_free(&originals);
    return timed;
}

void load_lane_profile(struct lane_profile *loaded, struct lanes *lanes, const struct lane *lane)
{
    struct run *run = lanes->run;
    loaded->paths.count = loaded->timed.count = 0;
    for (size_t i = 0; i < lane->process->thread_count; i++) {
        const struct thread *thread = &run->threads.items[lane->process->first_thread + i];
        if (thread->number != lane->thread_number)
            continue;
        profile_load(&loaded->profile, run, loaded->thread = thread);
        uint32_t *timed = find_timed_nodes(run, &loaded->profile);
        FOR_EACH (node, loaded->profile.nodes) {
            uint32_t parent = node->parent == NONE ? NONE : loaded->paths.items[node->parent];
            APPEND(loaded->paths, lanes_path(lanes, parent, node->region));
            APPEND(loaded->timed, loaded->paths.items[timed[node - loaded->profile.nodes.items]]);
        }
        free(timed);
        return;
    }
}

void lane_profile_free(struct lane_profile *loaded)
{
    profile_free(&loaded->profile);
    free(loaded->paths.items);
    free(loaded->timed.items);
}

/* Continues a timed path with the routines that a sample shows below it; NONE if there are none. */
static uint32_t path_below(struct lanes *lanes, uint32_t timed, const call_path *steps)
{
    size_t first = steps->count;
    while (first && steps->items[first - 1].region != lanes->paths.items[timed].region)
        first--;
    uint32_t path = timed;
    for (const struct path_step *step = steps->items + first; step < steps->items + steps->count;
         step++) {
        if (step->region == NONE)
            continue;
        if (lanes->run->regions.items[step->region].kind == KIND_MPI)
            return NONE;
        path = lanes_path(lanes, path, step->region);
        lanes->has_stacks = lanes->paths.items[path].is_sampled = true;
    }
    return path == timed ? NONE : path;
}

static void add_stacks(struct lanes *lanes, struct lane *lane, const struct lane_profile *loaded)
{
    struct thread_paths paths = {.run = lanes->run, loaded->profile};
    call_path steps = {0};
    thread_samples_load(&paths.samples, lanes->run, loaded->thread);
    double seconds = 0, count = 0;
    FOR_EACH (frame, paths.samples.frames) {
        seconds += frame->running + frame->in_kernel + frame->blocked;
        count += (double)frame->count;
        uint32_t *path = APPEND(lane->stacks, NONE);
        if (!frame->count || frame->probe >= loaded->timed.count ||
            role_of(lanes, loaded->timed.items[frame->probe]) != ROLE_WORK)
            continue;
        trace_call_path(&steps, &paths, frame->probe, frame);
        *path = path_below(lanes, loaded->timed.items[frame->probe], &steps);
    }
    lane->sample_seconds = seconds / fmax(1, count);
    thread_samples_free(&paths.samples);
    free(steps.items);
}

void add_sampled_paths(struct lanes *lanes)
{
    struct lane_profile loaded = {0};
    FOR_EACH (lane, lanes->all) {
        load_lane_profile(&loaded, lanes, lane);
        if (loaded.paths.count && memcmp(loaded.paths.items, loaded.timed.items,
                                         loaded.paths.count * sizeof *loaded.paths.items) != 0)
            add_stacks(lanes, lane, &loaded);
    }
    lane_profile_free(&loaded);
}

/* The turns of work on one path that lead to one site, and what samples saw of a routine in them.
 */
struct turns {
    uint32_t path;
    const struct lane_site *site;
    double count, lengths, squares, seen, products;
};

typedef LIST_OF(struct turns) turns_list;

static double seen_within(const struct lanes *lanes, const struct lane_call *call, uint32_t timed,
                          const bool *is_within)
{
    double seen = 0;
    FOR_EACH (sample, call->samples) {
        uint32_t path = sample->path;
        while (path != timed && lanes->paths.items[path].is_sampled)
            path = lanes->paths.items[path].parent;
        seen += path == timed && is_within[sample->path] ? sample->nanoseconds : 0;
    }
    return seen;
}

static turns_list turns_of(const struct lanes *lanes, const struct lane *lane,
                           const bool *is_within)
{
    turns_list list = {0};
    struct index by_key = {0};
    struct call_reader reader = {.lanes = lanes, lane};
    while (read_call(&reader)) {
        const struct lane_call *call = &reader.call;
        FOR_EACH (work, call->work) {
            uint32_t at =
                index_add(&by_key, hash_number(work->path, (uintptr_t)call->site), list.count);
            struct turns *turns =
                at < list.count ? &list.items[at]
                                : APPEND(list, (struct turns){work->path, call->site, .count = 0});
            double seen = seen_within(lanes, call, work->path, is_within);
            turns->count++;
            turns->lengths += work->nanoseconds;
            turns->squares += work->nanoseconds * work->nanoseconds;
            turns->seen += seen;
            turns->products += seen * work->nanoseconds;
        }
    }
    call_reader_free(&reader);
    index_free(&by_key);
    return list;
}

/* A straight line through what the samples saw, against the turns' lengths. So a routine that makes
   some turns long has all of their extra time, and one that is always the same has none. */
static struct hidden fit_turns(const struct turns *turns, double scale)
{
    double length = turns->lengths / turns->count, seen = turns->seen / turns->count;
    double variance = turns->squares / turns->count - length * length;
    double covariance = turns->products / turns->count - length * seen;
    double part = variance > 0 ? fmax(0, fmin(1, scale * covariance / variance)) : 0;
    return (struct hidden){turns->path, turns->site, scale * seen - part * length, part};
}

static void add_hidden(hidden_list *list, const turns_list *all, uint32_t path, double nanoseconds)
{
    double lengths = 0, seen = 0;
    FOR_EACH (turns, *all) {
        lengths += turns->path == path ? turns->lengths : 0;
        seen += turns->path == path && turns->site ? turns->seen : 0;
    }
    if (seen < LEAST_SEEN * nanoseconds) {
        if (lengths > 0)
            APPEND(*list, (struct hidden){path, NULL, 0, nanoseconds / lengths});
        return;
    }
    FOR_EACH (turns, *all)
        if (turns->path == path && turns->site && turns->seen > 0)
            APPEND(*list, fit_turns(turns, nanoseconds / seen));
}

/* A routine that stopped reading the clock has its first calls in the lane under its own path. */
static hidden_list hidden_in(const struct lanes *lanes, const struct lane *lane,
                             const struct lane_profile *loaded, const bool *is_within)
{
    hidden_list list = {0};
    turns_list all = {0};
    double *unseen = NEW_ARRAY(double, lanes->paths.count);
    for (size_t node = 0; node < loaded->paths.count; node++) {
        uint32_t path = loaded->paths.items[node], timed = loaded->timed.items[node];
        if (!is_within[path] || is_within[timed])
            continue;
        all = all.count ? all : turns_of(lanes, lane, is_within);
        double nanoseconds = 1e9 * node_amounts(&loaded->profile, node)->exclusive;
        FOR_EACH (turns, all)
            nanoseconds -= turns->path == path ? turns->lengths : 0;
        unseen[timed] += fmax(0, nanoseconds);
    }
    for (uint32_t path = 0; path < lanes->paths.count; path++)
        if (unseen[path] > 0)
            add_hidden(&list, &all, path, unseen[path]);
    free(unseen);
    free(all.items);
    return list;
}

hidden_list *find_hidden_work(struct lanes *lanes, const bool *is_within)
{
    hidden_list *lists = NEW_ARRAY(hidden_list, lanes->all.count);
    struct lane_profile loaded = {0};
    FOR_EACH (lane, lanes->all) {
        load_lane_profile(&loaded, lanes, lane);
        lists[lane - lanes->all.items] = hidden_in(lanes, lane, &loaded, is_within);
    }
    lane_profile_free(&loaded);
    return lists;
}
