#include "analysis/sampling/untimed.h"

#include <math.h>

#include "analysis/sampling/samples.h"

#define SHORTEST_CALL 1e-9

struct pathless *pathless_of(const struct untimed *untimed, uint32_t region)
{
    uint32_t at = index_find(&untimed->routine_by_region, hash_number(1, region));
    return at == NONE ? NULL : &untimed->routines.items[at];
}

/* One file may start and stop a header's routine, and another only count it. */
static void read_routines(struct untimed *untimed, struct cursor *in, const struct process *process)
{
    while (cursor_left(in)) {
        uint32_t region = read_region(in, process);
        uint64_t calls = cursor_number(in);
        if (in->failed || !calls)
            continue;
        size_t count = untimed->routines.count;
        uint32_t at = index_add(&untimed->routine_by_region, hash_number(1, region), count);
        if (at == count)
            APPEND(untimed->routines, (struct pathless){.region = region});
        untimed->routines.items[at].calls += calls;
    }
}

/* `guesses` has the time of each node's timed calls, half of whose probes' cost is in it. */
static void extrapolate(struct untimed *untimed, const struct profile *profile, double probe_cost)
{
    FOR_EACH (node, profile->nodes) {
        double *guess = &untimed->guesses[node - profile->nodes.items];
        double timed = (double)(node->calls - node->untimed_calls),
               more = (double)node->untimed_calls;
        const struct pathless *routine = pathless_of(untimed, node->region);
        if (routine && node->calls)
            more +=
                (double)routine->calls * (double)node->calls / (double)routine->calls_with_paths;
        if (node->flags & NODE_UNTIMED && timed > 0)
            *guess += more * fmax(SHORTEST_CALL, *guess / timed - probe_cost / 2);
    }
}

struct untimed untimed_load(const struct run *run, const struct thread *thread,
                            const struct profile *profile)
{
    struct untimed untimed = {0};
    struct cursor in = untimed_section_of(run, thread);
    if (!cursor_left(&in))
        return untimed;
    untimed.guesses = NEW_ARRAY(double, profile->nodes.count);
    for (uint64_t node; (node = cursor_number(&in));) {
        double time = read_seconds(&in);
        if (node < profile->nodes.count)
            untimed.guesses[node] = time;
    }
    read_routines(&untimed, &in, thread->process);
    FOR_EACH (node, profile->nodes) {
        struct pathless *routine = pathless_of(&untimed, node->region);
        if (routine) {
            routine->calls_with_paths += node->calls;
            routine->is_recursive |= node->flags & NODE_RECURSIVE;
        }
    }
    extrapolate(&untimed, profile, thread->process->timed_call_cost);
    return untimed;
}

void untimed_free(struct untimed *untimed)
{
    free(untimed->routines.items);
    free(untimed->guesses);
    index_free(&untimed->routine_by_region);
}
