#include "analysis/sampling/event_paths.h"

#include <math.h>

#include "analysis/sampling/callers.h"
#include "analysis/sampling/sampled_rows.h"
#include "analysis/support/text.h"
#include "runtime/format/tracked_events.h"

struct placing {
    struct paths paths;
    struct callers callers; /* only to follow Python's stacks */
    struct thread_samples stacks;
    call_list calls;
    struct index node_by_place;
};

static bool is_within_routine(const struct paths *paths, uint32_t node)
{
    while (node && kind_of(paths, node) != KIND_ROUTINE)
        node = paths->profile->nodes.items[node].parent;
    return node;
}

/* A path ends where a probed program's would: at the routine that called `new` or `fprintf`. */
static uint32_t node_of_stack(struct placing *placing, uint32_t probe, uint32_t stack)
{
    uint64_t key = hash_number(hash_number(1, probe), stack);
    uint32_t node = index_find(&placing->node_by_place, key);
    if (node != NONE)
        return node;
    call_list *calls = &placing->calls;
    stack_calls(calls, placing->paths.sampled, &placing->stacks,
                &placing->stacks.frames.items[stack]);
    calls->count = calls_before_language(calls);
    APPEND(*calls, (struct call){.region = NONE, .routine = NONE, .role = CODE_OF_PROF});
    if (calls_up_to_python(calls))
        node = sampled_row(&placing->paths, follow_sample(&placing->callers, probe, calls, 0),
                           calls, IN_USER_CODE);
    else if (is_within_routine(&placing->paths, probe))
        node = probe;
    else
        node = sampled_row(&placing->paths, (struct true_path){probe, 0}, calls, IN_USER_CODE);
    return index_add(&placing->node_by_place, key, node);
}

static bool is_time_of_io(const char *name)
{
    return starts_with(name, EVENT_READ_SECONDS) || starts_with(name, EVENT_WRITE_SECONDS) ||
           starts_with(name, EVENT_OTHER_SECONDS);
}

/* Each call of I/O was timed with its stack, so no sample need place it. */
static void move_calls(struct paths *paths, const struct event *event, uint32_t to)
{
    struct node *nodes = paths->profile->nodes.items, *from = &nodes[event->context];
    if (from->flags & NODE_UNTIMED)
        return;
    uint64_t calls = event->count < from->calls ? event->count : from->calls;
    double whole = node_amounts(paths->profile, event->context)->exclusive;
    double share = calls == from->calls ? 1 : fmin(1, share_of(event->sum, whole));
    for (uint32_t m = 0; m < paths->profile->metric_count; m++)
        move_amount(paths, event->context, to, m,
                    share * node_amounts(paths->profile, event->context)[m].exclusive);
    from->calls -= calls;
    nodes[to].calls += calls;
}

static void place(struct placing *placing, struct event *event, uint32_t stack)
{
    struct paths *paths = &placing->paths;
    if (event->context == NONE)
        return;
    uint32_t node = node_of_stack(placing, event->context, stack);
    if (node != event->context && is_time_of_io(paths->run->regions.items[event->region].name))
        move_calls(paths, event, node);
    event->context = node;
}

static void join_alike(struct profile *profile)
{
    struct index positions = {0};
    struct event *events = profile->events.items;
    size_t kept = 0;
    FOR_EACH (event, profile->events) {
        uint32_t at =
            index_add(&positions, hash_number(hash_number(1, event->region), event->context), kept);
        if (at == kept)
            events[kept++] = *event;
        else
            event_add(&events[at], event);
    }
    profile->events.count = kept;
    index_free(&positions);
}

void place_events(const struct run *run, const struct thread *thread, struct profile *profile)
{
    struct cursor in = event_stacks_section_of(run, thread);
    if (!cursor_left(&in))
        return;
    struct placing placing = {.paths = paths_new(run, profile)};
    static const struct untimed none;
    placing.callers.paths = &placing.paths;
    placing.callers.untimed = &none;
    call_stacks_load(&placing.stacks, run, thread);
    while (cursor_left(&in)) {
        uint64_t position = cursor_number(&in), stack = cursor_number(&in);
        if (in.failed || position >= profile->events.count || stack >= placing.stacks.frames.count)
            continue;
        struct event *event = &profile->events.items[position];
        if (placing.paths.sampled->has_detail)
            place(&placing, event, (uint32_t)stack);
        APPEND(profile->stack_events, (struct stack_event){*event, (uint32_t)stack});
    }
    join_alike(profile);
    callers_free(&placing.callers);
    paths_free(&placing.paths);
    thread_samples_free(&placing.stacks);
    free(placing.calls.items);
    index_free(&placing.node_by_place);
}
