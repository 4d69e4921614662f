/* The one estimator. An untimed call's time was charged to its timed caller, or, around timed
   callees, to its own node. So a timed node and the untimed ones below it form a group whose totals
   are exact. Each total is shared among the stacks that were seen while the group was current: time
   by samples of time, and a counter by its own overflows. So every sum stays as it was. */
#include <math.h>

#include "analysis/readers/open.h"
#include "analysis/sampling/callers.h"
#include "analysis/sampling/event_paths.h"
#include "analysis/sampling/sampled_rows.h"
#include "runtime/format/sample_sections.h"

/* Fewer samples than this stand only for their own time, and not for all of a group's. */
#define LEAST_FOR_SHARES 3

/* A timed node that gave less than this part of an amount to others counts as measured. */
#define NEGLIGIBLE_SHARE 0.01

/* What the guess from a routine's timed calls counts for, beside samples. */
#define GUESS_SECONDS 5e-4

/* Kept for each group's topmost node. */
struct group {
    uint64_t samples;
    double running, blocked; /* seconds, as sampled */
    double blind; /* more of the first, in code with no names, which only a guess places */
    double guess;
    double time_per_running, time_per_blocked;
};

/* Each of the arrays of amounts has one for every metric of every node of the runtime's. */
struct estimate {
    struct paths paths;
    struct callers callers;
    const struct thread_samples *samples;
    const struct untimed *untimed;
    size_t node_count, metric_count;
    uint32_t *top_of;
    struct group *groups;
    double *measured;
    double *totals, *overflows, *left; /* of a group: measured, sampled, and not yet given out */
    double *kept;                      /* what has gone to a node's own places */
};

static double *amounts_of(const struct estimate *estimate, double *array, size_t node)
{
    return array + node * estimate->metric_count;
}

/* Recursive siblings call one another, as do folded ones, so any may hold another's time. */
static void form_groups(struct estimate *estimate)
{
    const struct node *nodes = estimate->paths.profile->nodes.items;
    bool *has_untimed_siblings = NEW_ARRAY(bool, estimate->node_count);
    const uint32_t sibling = NODE_RECURSIVE | NODE_FOLDED;
    for (size_t i = 1; i < estimate->node_count; i++) {
        const struct node *parent = &nodes[nodes[i].parent];
        if (nodes[i].flags & NODE_UNTIMED && nodes[i].flags & sibling)
            has_untimed_siblings[nodes[i].parent] = true;
        else if (nodes[i].flags & NODE_UNTIMED && parent->flags & NODE_RECURSIVE)
            has_untimed_siblings[parent->parent] = true;
    }
    const double *guesses = estimate->untimed->guesses;
    for (uint32_t i = 0; i < estimate->node_count; i++) {
        bool joins =
            i && guesses &&
            (nodes[i].flags & NODE_UNTIMED || kind_of(&estimate->paths, i) == KIND_FOLDED ||
             (nodes[i].flags & sibling && has_untimed_siblings[nodes[i].parent]));
        uint32_t top = estimate->top_of[i] = joins ? estimate->top_of[nodes[i].parent] : i;
        estimate->groups[top].guess += guesses ? guesses[i] : 0;
        for (uint32_t m = 0; m < estimate->metric_count; m++) {
            double amount = node_amounts(estimate->paths.profile, i)[m].exclusive;
            amounts_of(estimate, estimate->measured, i)[m] = amount;
            amounts_of(estimate, estimate->totals, top)[m] += amount;
            amounts_of(estimate, estimate->left, top)[m] += amount;
            move_amount(&estimate->paths, i, top, m, amount);
        }
    }
    free(has_untimed_siblings);
}

/* A snapshot may have written the thread before it made the node. */
static bool is_usable(const struct estimate *estimate, const struct stack_frame *frame)
{
    return frame->count && frame->probe < estimate->node_count;
}

static void add_up_samples(struct estimate *estimate)
{
    FOR_EACH (frame, estimate->samples->frames) {
        if (!is_usable(estimate, frame))
            continue;
        uint32_t top = estimate->top_of[frame->probe];
        struct group *group = &estimate->groups[top];
        group->samples += frame->running + frame->in_kernel + frame->blocked > 0 ? frame->count : 0;
        *(frame->is_blind && group->guess > 0 ? &group->blind : &group->running) +=
            frame->running + frame->in_kernel;
        group->blocked += frame->blocked;
        for (uint32_t m = 1; m < estimate->metric_count; m++)
            amounts_of(estimate, estimate->overflows, top)[m] +=
                frame_overflows(estimate->samples, frame, m);
    }
}

/* Time that is neither running nor blocked was spent waiting for a core. A probe would charge it to
   the running routine, so it is shared likewise, where blocking could be told from it. */
static void work_out_shares(struct group *group, double time, bool sees_blocking)
{
    double running = group->running + group->blind + (group->guess > 0 ? GUESS_SECONDS : 0);
    double seen = running + group->blocked;
    if (seen <= 0)
        return;
    group->time_per_running = group->time_per_blocked = fmin(1, time / seen);
    if (seen >= time || group->samples < LEAST_FOR_SHARES || !sees_blocking)
        return;
    /* A few stray samples must not take the whole of what the blocked ones fell short by. */
    if (running > group->blocked / 20)
        group->time_per_running += (time - seen) / running;
    else
        group->time_per_running = group->time_per_blocked = time / seen;
}

static void give(struct estimate *estimate, uint32_t origin, bool is_own_place, uint32_t node,
                 uint32_t metric, double amount)
{
    uint32_t top = estimate->top_of[origin];
    move_amount(&estimate->paths, top, node, metric, amount);
    amounts_of(estimate, estimate->left, top)[metric] -= amount;
    amounts_of(estimate, estimate->kept, origin)[metric] += is_own_place ? amount : 0;
}

/* The part of a group's counter that a sample stands for. With no overflows it goes by running
   time, since counters stand still while a thread sleeps. */
static double counter_share(const struct estimate *estimate, const struct stack_frame *frame,
                            uint32_t metric, double running, bool is_user_code)
{
    uint32_t top = estimate->top_of[frame->probe];
    const struct group *group = &estimate->groups[top];
    double overflows = amounts_of(estimate, estimate->overflows, top)[metric];
    if (overflows > 0)
        return is_user_code ? frame_overflows(estimate->samples, frame, metric) / overflows : 0;
    double awake =
        *amounts_of(estimate, estimate->totals, top) - group->blocked * group->time_per_blocked;
    return running > 0 ? running / fmax(awake, running) : 0;
}

static void share_sample(struct estimate *estimate, bool has_rows, const struct stack_frame *frame,
                         const call_list *calls)
{
    uint32_t top = estimate->top_of[frame->probe];
    const struct group *group = &estimate->groups[top];
    double per_running = frame->is_blind && group->guess > 0 ? 0 : group->time_per_running;
    const double times[] = {[IN_USER_CODE] = frame->running * per_running,
                            [IN_KERNEL] = frame->in_kernel * per_running,
                            [ASLEEP] = frame->blocked * group->time_per_blocked};
    struct true_path path = {frame->probe, 0};
    if (calls->count)
        path = follow_sample(&estimate->callers, frame->probe, calls,
                             frame->running + frame->in_kernel + frame->blocked);
    for (enum thread_state state = IN_USER_CODE; state <= ASLEEP; state++) {
        bool has_overflows = state == IN_USER_CODE && estimate->samples->metric_mask;
        if (times[state] <= 0 && !has_overflows)
            continue;
        uint32_t node = has_rows ? sampled_row(&estimate->paths, path, calls, state) : path.node;
        const struct node *nodes = estimate->paths.profile->nodes.items;
        bool is_own = nodes[node].region == nodes[frame->probe].region;
        give(estimate, frame->probe, is_own, node, 0, times[state]);
        if (state == ASLEEP)
            estimate->paths.profile->nodes.items[node].asleep += times[state];
        for (uint32_t m = 1; state != ASLEEP && m < estimate->metric_count; m++)
            give(estimate, frame->probe, is_own, node, m,
                 amounts_of(estimate, estimate->totals, top)[m] *
                     counter_share(estimate, frame, m, times[state], state == IN_USER_CODE));
    }
}

/* What the samples have left goes to the untimed nodes by their guesses, and then to the top. */
static void share_rest(struct estimate *estimate)
{
    size_t size = estimate->node_count * estimate->metric_count;
    double *rest = memcpy(NEW_ARRAY(double, size), estimate->left, size * sizeof *rest);
    FOR_EACH (place, estimate->callers.places) {
        uint32_t top = estimate->top_of[place->origin];
        const struct group *group = &estimate->groups[top];
        double awake =
            *amounts_of(estimate, estimate->totals, top) - group->blocked * group->time_per_blocked;
        double whole = fmax(awake, group->guess), share = place->origin == top;
        if (group->guess > 0)
            share = place->origin == top ? 1 - group->guess / whole
                                         : estimate->untimed->guesses[place->origin] / whole;
        for (uint32_t m = 0; m < estimate->metric_count; m++)
            give(estimate, place->origin, true, place->node, m,
                 fmax(0, amounts_of(estimate, rest, top)[m]) * share * place->share);
    }
    free(rest);
}

static void mark_estimates(struct estimate *estimate)
{
    struct node *nodes = estimate->paths.profile->nodes.items;
    FOR_EACH (place, estimate->callers.places) {
        const double *measured = amounts_of(estimate, estimate->measured, place->origin);
        const double *kept = amounts_of(estimate, estimate->kept, place->origin);
        for (uint32_t m = 0; m < estimate->metric_count; m++)
            if (nodes[place->origin].flags & NODE_UNTIMED ||
                fabs(kept[m] - measured[m]) > NEGLIGIBLE_SHARE * measured[m])
                nodes[place->node].flags |=
                    NODE_ESTIMATED | (estimate->metric_count > 1 ? metric_flag(m) : 0);
    }
}

/* A thread may have been sampled before its record began, or have had none. */
static void complete_root(struct profile *profile, const struct thread_samples *samples)
{
    double seen = 0, *time = &node_amounts(profile, 0)->exclusive;
    FOR_EACH (frame, samples->frames)
        seen += frame->running + frame->in_kernel + frame->blocked;
    *time += samples->earlier;
    if (samples->flags & SAMPLES_WITHOUT_PROBES)
        *time = fmax(*time, seen);
    if (samples->lacks_sleep)
        *time = seen;
    if (samples->earlier > 0 || samples->flags & SAMPLES_WITHOUT_PROBES)
        profile->nodes.items->flags |= NODE_SAMPLED;
}

static void count_costs(struct profile *profile, const struct thread_samples *samples,
                        const struct untimed *untimed)
{
    FOR_EACH (frame, samples->frames)
        profile->probing.samples += frame->running + frame->in_kernel > 0 ? frame->count : 0;
    FOR_EACH (routine, untimed->routines)
        *(routine->calls_with_paths ? &profile->probing.muted_calls
          : routine->is_seen_called ? &profile->probing.counted_calls
                                    : &profile->probing.inlined_calls) += routine->calls;
}

static void share_out(struct estimate *estimate, struct run *run, const struct thread *thread)
{
    const struct thread_samples *samples = estimate->samples;
    form_groups(estimate);
    add_up_samples(estimate);
    for (size_t i = 0; i < estimate->node_count; i++)
        work_out_shares(&estimate->groups[i], *amounts_of(estimate, estimate->totals, i),
                        samples->flags & SAMPLES_SEE_BLOCKING);
    bool has_rows = samples->frames.count && !(samples->flags & SAMPLES_ONLY_FOR_ESTIMATES);
    call_list calls = {0};
    FOR_EACH (frame, samples->frames) {
        if (!is_usable(estimate, frame))
            continue;
        if (has_rows || estimate->untimed->routines.count)
            stack_calls(&calls, estimate->paths.sampled, samples, frame);
        share_sample(estimate, has_rows, frame, &calls);
    }
    free(calls.items);
    settle_places(&estimate->callers);
    share_rest(estimate);
    mark_estimates(estimate);
    share_calls(&estimate->callers);
    if (has_rows)
        finish_sampled_rows(&estimate->paths, run, thread);
}

static void estimate_thread(struct run *run, const struct thread *thread, struct profile *profile)
{
    if (!samples_of_run(run))
        return;
    place_events(run, thread, profile);
    struct thread_samples samples = {0};
    bool has_samples = thread_samples_load(&samples, run, thread);
    struct untimed untimed = untimed_load(run, thread, profile);
    if (!has_samples && !untimed.guesses)
        return;
    complete_root(profile, &samples);
    size_t count = profile->nodes.count, size = count * profile->metric_count;
    double *amounts = NEW_ARRAY(double, 5 * size);
    struct estimate estimate = {
        .paths = paths_new(run, profile),
        .callers = {&estimate.paths, &untimed, .origin_count = count},
        .samples = &samples,
        .untimed = &untimed,
        .node_count = count,
        .metric_count = profile->metric_count,
        .top_of = NEW_ARRAY(uint32_t, count),
        .groups = NEW_ARRAY(struct group, count),
        .measured = amounts,
        .totals = amounts + size,
        .overflows = amounts + 2 * size,
        .left = amounts + 3 * size,
        .kept = amounts + 4 * size,
    };
    share_out(&estimate, run, thread);
    count_costs(profile, &samples, &untimed);
    free(amounts);
    free(estimate.top_of);
    free(estimate.groups);
    callers_free(&estimate.callers);
    paths_free(&estimate.paths);
    untimed_free(&untimed);
    thread_samples_free(&samples);
}

static const struct model_extension sampling = {sampled_run_open, estimate_thread};
REGISTER(model_extension, sampling);
