#include "analysis/sampling/sampled_rows.h"

#include "analysis/calls/patched.h"
#include "analysis/kokkos/frames.h"
#include "analysis/symbols/jit_places.h"

enum {
    DEEPEST_LIBRARY_PATH = 16,
    MOST_HOMES = 8,
};

static uint32_t descend_calls(struct paths *paths, uint32_t node, const call_list *calls,
                              size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        const struct call *call = &calls->items[i];
        bool only_leads_on = call->role == CODE_OF_OPENMP && i + 1 < calls->count;
        if (call->region != NONE && !only_leads_on)
            node = descend(paths, node, call->region, NODE_SAMPLED);
    }
    return node;
}

static bool is_timer(const struct run *run, const struct profile *profile, uint32_t node)
{
    enum region_kind kind = run->regions.items[profile->nodes.items[node].region].kind;
    return kind == KIND_TIMER || kind == KIND_PHASE;
}

static bool has_only_timers_above(const struct paths *paths, uint32_t node)
{
    while (is_timer(paths->run, paths->profile, node))
        node = paths->profile->nodes.items[node].parent;
    return !node;
}

static uint32_t descend_from_kernel(struct paths *paths, uint32_t node, const call_list *calls,
                                    size_t first, size_t end)
{
    size_t callers = calls_before_kernel(calls);
    for (size_t i = first > callers ? first : callers; i < end; i++)
        if (!is_kernel_itself(calls, i))
            node = descend_calls(paths, node, calls, i, i + 1);
    return node;
}

/* In a program with no probes, MPI calls and OpenMP constructs hang from the root or from timers.
 * Their time moves to copies under the sampled callers, whose inclusive time would otherwise leave
 * it out. */
static uint32_t place_under_callers(struct paths *paths, uint32_t probe, const call_list *calls)
{
    uint32_t regions[DEEPEST_LIBRARY_PATH], node = probe;
    size_t count = 0, callers = calls_before_library(calls, paths->sampled);
    for (; node && count < DEEPEST_LIBRARY_PATH && is_of_library(kind_of(paths, node));
         node = paths->profile->nodes.items[node].parent) {
        regions[count++] = paths->profile->nodes.items[node].region;
        if (kind_of(paths, node) == KIND_KOKKOS)
            callers = calls_before_kernel(calls);
    }
    if (callers == calls->count || calls->items->region == paths->sampled->gap_region)
        return probe;
    if (!has_only_timers_above(paths, node) || !count || !callers)
        return probe;
    begin_path(paths);
    for (uint32_t above = node; above; above = paths->profile->nodes.items[above].parent)
        pass_through(paths, above);
    node = descend_calls(paths, node, calls, 0, callers);
    while (count)
        node = descend(paths, node, regions[--count], 0);
    return node;
}

/* Where the calls begin that were made from within the innermost routine or construct. */
static size_t first_own_call(const struct paths *paths, struct true_path path,
                             const call_list *calls)
{
    uint32_t node = path.node;
    while (node && kind_of(paths, node) != KIND_ROUTINE && kind_of(paths, node) != KIND_OPENMP)
        node = paths->profile->nodes.items[node].parent;
    size_t innermost = 0;
    for (size_t end = calls->count; kind_of(paths, node) == KIND_OPENMP && end > path.calls_taken;
         end--) {
        if (calls->items[end - 1].role != CODE_OF_OPENMP)
            continue;
        /* The body may call OpenMP in its turn, as for omp_get_wtime. */
        if (end < calls->count && calls->items[end].role == CODE_OF_PROGRAM)
            return end;
        innermost = innermost ?: end;
    }
    return innermost ?: path.calls_taken;
}

/* A patched function keeps the time of its own library and of installed ones, and so stays exact.
 */
static bool is_own_time_of_patched(const struct paths *paths, uint32_t node, const call_list *calls,
                                   size_t first)
{
    const char *binary = patched_binary(paths->run, paths->profile->nodes.items[node].region);
    if (!binary)
        return false;
    for (const struct call *call = calls->items + first; call < calls->items + calls->count; call++)
        if (call->site && call->region != NONE && call->role == CODE_OF_PROGRAM &&
            !is_of_installed_library(paths->run, call->region) &&
            (!is_library(binary) || strcmp(call->site->module.path, binary) != 0))
            return false;
    return true;
}

uint32_t sampled_row(struct paths *paths, struct true_path path, const call_list *calls,
                     enum thread_state state)
{
    begin_path(paths);
    for (uint32_t above = path.node; above; above = paths->profile->nodes.items[above].parent)
        pass_through(paths, above);
    uint32_t node = place_under_callers(paths, path.node, calls);
    /* Time in MPI, in I/O or in a wait keeps its kind, which the analyses go by. */
    enum region_kind kind = kind_of(paths, path.node);
    if (is_of_library(kind) && !is_parallel_work(kind))
        return node;
    size_t first = first_own_call(paths, path, calls);
    if (is_own_time_of_patched(paths, node, calls, first))
        return node;
    size_t end = state == ASLEEP ? calls_up_to_c_library(calls) : calls->count;
    /* A sample in a probed routine's first or last instructions finds its caller's node current. */
    for (size_t at = end; at-- > first;)
        end = patched_binary(paths->run, calls->items[at].routine) ? at : end;
    if (kind == KIND_KOKKOS)
        node = descend_from_kernel(paths, node, calls, first, end);
    else if (first < calls->count && (kind == KIND_OPENMP || calls->items[first].routine == NONE))
        node = descend_calls(paths, node, calls, first, end);
    const struct sampled_run *sampled = paths->sampled;
    const struct region *region =
        &paths->run->regions.items[paths->profile->nodes.items[node].region];
    return state == IN_USER_CODE || is_whole_row(region, state == ASLEEP)
               ? node
               : descend(paths, node,
                         state == ASLEEP ? sampled->blocked_region : sampled->kernel_region,
                         NODE_SAMPLED);
}

/* A place under sampled callers where an MPI call or a construct was seen, and its time there. */
struct home {
    uint64_t key; /* see home_key */
    uint32_t caller;
    double weight;
};

typedef LIST_OF(struct home) home_list;

static int by_key_and_weight(const void *left, const void *right)
{
    const struct home *a = left, *b = right;
    return COMPARE(a->key, b->key) ?: COMPARE(b->weight, a->weight);
}

/* Of a node's region and of the timers above it, which its time must stay within. */
static uint64_t home_key(const struct run *run, const struct profile *profile, uint32_t node)
{
    uint64_t key = hash_number(1, profile->nodes.items[node].region);
    while ((node = profile->nodes.items[node].parent))
        if (is_timer(run, profile, node))
            key = hash_number(key, profile->nodes.items[node].region);
    return key;
}

/* Each key's heaviest few, with weights that add up to 1. */
static home_list find_homes(const struct run *run, const struct profile *profile)
{
    home_list homes = {0}, kept = {0};
    double *within = NEW_ARRAY(double, profile->nodes.count);
    for (size_t i = profile->nodes.count; i-- > 1;) {
        const struct node *node = &profile->nodes.items[i];
        within[i] += node_amounts(profile, i)->exclusive;
        within[node->parent] += within[i];
        if (within[i] > 0 && is_of_library(run->regions.items[node->region].kind) &&
            run->regions.items[profile->nodes.items[node->parent].region].kind == KIND_SAMPLE)
            APPEND(homes,
                   (struct home){home_key(run, profile, (uint32_t)i), node->parent, within[i]});
    }
    SORT(homes, by_key_and_weight);
    for (size_t first = 0, end = 0; first < homes.count; first = end) {
        double total = 0;
        for (; end < homes.count && homes.items[end].key == homes.items[first].key; end++)
            total += end < first + MOST_HOMES ? homes.items[end].weight : 0;
        for (size_t i = first; i < end && i < first + MOST_HOMES; i++)
            APPEND(kept, homes.items[i])->weight /= total;
    }
    free(within);
    free(homes.items);
    return kept;
}

/* Continues the path at hand with a node's own, below `start`. `source` may be the thread's own. */
static uint32_t descend_like(struct paths *paths, uint32_t node, const struct profile *source,
                             uint32_t start, uint32_t model)
{
    LIST_OF(struct node) steps = {0};
    for (; model != start; model = source->nodes.items[model].parent)
        APPEND(steps, source->nodes.items[model]);
    for (size_t i = steps.count; i--;)
        node = descend(paths, node, steps.items[i].region, steps.items[i].flags & NODE_SAMPLED);
    free(steps.items);
    return node;
}

/* Samples do not place all of a library's time: a brief call may have had none, and a worker's
   stack lacks its team's callers. What is left at the root goes where `guide` shows the same call
   or construct. The guide is the thread itself, or the one that starts its teams. */
static void move_rest_home(struct paths *paths, const struct profile *guide, bool only_constructs)
{
    struct profile *profile = paths->profile;
    home_list homes = find_homes(paths->run, guide);
    struct index first_home = {0};
    FOR_EACH (home, homes)
        index_add(&first_home, home->key, (size_t)(home - homes.items));
    size_t count = homes.count ? profile->nodes.count : 0;
    uint32_t *top = NEW_ARRAY(uint32_t, count);
    /* For a node with allocations or I/O, where those go: with its time, if that has one home. */
    uint32_t *new_context = NEW_ARRAY(uint32_t, count);
    FOR_EACH (each, profile->stack_events)
        if (only_constructs && each->event.context < count)
            new_context[each->event.context] = each->event.context;
    for (uint32_t node = 1; node < count; node++) {
        uint32_t parent = profile->nodes.items[node].parent;
        top[node] = top[parent] || is_timer(paths->run, profile, node) ? top[parent] : node;
        if (!top[node] || !is_of_library(kind_of(paths, top[node])))
            continue;
        uint32_t region = profile->nodes.items[top[node]].region;
        if (only_constructs ? !is_parallel_work(kind_of(paths, top[node]))
                            : region == paths->sampled->blocked_region)
            continue;
        double left = 1;
        uint64_t key = home_key(paths->run, profile, top[node]);
        for (size_t i = index_find(&first_home, key);
             i < homes.count && homes.items[i].key == key &&
             (node_amounts(profile, node)->exclusive > 0 || new_context[node]);
             i++) {
            begin_path(paths);
            uint32_t caller = descend_like(paths, 0, guide, 0, homes.items[i].caller);
            uint32_t copy =
                descend_like(paths, caller, profile, profile->nodes.items[top[node]].parent, node);
            for (uint32_t m = 0; m < profile->metric_count; m++)
                move_amount(paths, node, copy, m,
                            node_amounts(profile, node)[m].exclusive *
                                (left > homes.items[i].weight ? homes.items[i].weight / left : 1));
            left -= homes.items[i].weight;
            new_context[node] = new_context[node] && homes.items[i].weight == 1 ? copy : 0;
        }
    }
    FOR_EACH (event, profile->events)
        if (event->context < count && new_context[event->context])
            event->context = new_context[event->context];
    free(new_context);
    free(top);
    free(homes.items);
    index_free(&first_home);
}

static bool has_construct_at_top(const struct paths *paths)
{
    for (uint32_t node = 1; node < paths->profile->nodes.count; node++)
        if (is_parallel_work(kind_of(paths, node)) &&
            has_only_timers_above(paths, paths->profile->nodes.items[node].parent))
            return true;
    return false;
}

void finish_sampled_rows(struct paths *paths, struct run *run, const struct thread *thread)
{
    const struct thread *first = &run->threads.items[thread->process->first_thread];
    struct profile master = {0};
    if (thread != first && has_construct_at_top(paths))
        profile_load(&master, run, first);
    move_rest_home(paths, paths->profile, false);
    move_rest_home(paths, &master, true);
    profile_free(&master);
}
