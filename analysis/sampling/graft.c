/* Puts samples into a thread's call tree. They add no time: each node's measured exclusive time is
   shared out among the stacks that were seen while it was current, so every sum stays as it was. */
#include <math.h>

#include "analysis/readers/open.h"
#include "analysis/sampling/stack.h"
#include "runtime/format/sample_sections.h"

enum {
    /* Fewer samples than this stand only for their own time, and not for all of a node's. */
    LEAST_FOR_SHARES = 3,
    DEEPEST_LIBRARY_PATH = 16,
    MOST_HOMES = 8,
};

/* What the samples under one probe add up to, and what a second of each kind is then worth. */
struct shares {
    uint64_t count;
    double running, blocked;
    double time_per_running, time_per_blocked;
};

struct graft {
    const struct run *run;
    const struct sampled_run *sampled;
    struct profile *profile;
    uint32_t cpu_metric;
    struct amount *measured; /* the probes' amounts before any were moved */
    struct index child_by_key, probed_callees;
    /* For each region, the number of the last path that held it. */
    uint32_t *last_path_of_region, path;
};

static enum region_kind kind_of(const struct graft *graft, uint32_t node)
{
    return graft->run->regions.items[graft->profile->nodes.items[node].region].kind;
}

/* Time that is neither running nor blocked was spent waiting for a core. A probe would charge it to
   the running routine, so it is shared likewise, where blocking could be told from it. */
static void work_out_shares(struct shares *shares, double time, bool sees_blocking)
{
    double seen = shares->running + shares->blocked;
    if (seen <= 0)
        return;
    bool has_enough = shares->count >= LEAST_FOR_SHARES;
    shares->time_per_running = shares->time_per_blocked = fmin(1, time / seen);
    if (seen < time && has_enough && sees_blocking) {
        /* A few stray samples must not take the whole of what the blocked ones fell short by. */
        double rest = time - seen;
        if (shares->running > shares->blocked / 20)
            shares->time_per_running += rest / shares->running;
        else
            shares->time_per_running = shares->time_per_blocked = time / seen;
    }
}

/* CPU time and counters advance only while a thread runs. This is the part of a probe's that a
   second of its running samples stands for. */
static double part_per_running(const struct graft *graft, uint32_t probe,
                               const struct shares *shares)
{
    const struct amount *measured = graft->measured + probe * graft->profile->metric_count;
    double running = measured[graft->cpu_metric != NONE ? graft->cpu_metric : 0].exclusive;
    return 1 / fmax(shares->running, shares->count >= LEAST_FOR_SHARES ? 0 : running);
}

/* Recursion folds as it does in the runtime's tree. */
static uint32_t descend(struct graft *graft, uint32_t parent, uint32_t region, uint32_t flags)
{
    const struct node *from = &graft->profile->nodes.items[parent];
    struct node node = {.region = region, .parent = parent, .caller = from->region, .flags = flags};
    if (graft->last_path_of_region[region] == graft->path) {
        node.flags |= NODE_RECURSIVE;
        if (from->flags & NODE_RECURSIVE)
            node.parent = from->parent;
    }
    graft->last_path_of_region[region] = graft->path;
    uint64_t key = hash_number(hash_number(hash_number(1, node.parent), node.caller), region);
    uint32_t child = index_add(&graft->child_by_key, key, graft->profile->nodes.count);
    return child == graft->profile->nodes.count ? profile_add_node(graft->profile, node) : child;
}

static uint32_t descend_calls(struct graft *graft, uint32_t node, const call_list *calls,
                              size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        const struct call *call = &calls->items[i];
        bool only_leads_on = call->role == CODE_OF_OPENMP && i + 1 < calls->count;
        if (call->region != NONE && !only_leads_on)
            node = descend(graft, node, call->region, NODE_ESTIMATED | NODE_UNTIMED);
    }
    return node;
}

static bool is_of_library(enum region_kind kind)
{
    return kind_activity(kind) != ACTIVITY_COMPUTE || kind == KIND_OPENMP || kind == KIND_GPU_API;
}

/* In a program with no probes, MPI calls and OpenMP constructs hang from the root. Their time moves
   to copies under the sampled callers, whose inclusive time would otherwise leave it out. */
static uint32_t place_under_callers(struct graft *graft, uint32_t probe, const call_list *calls)
{
    uint32_t regions[DEEPEST_LIBRARY_PATH], node = probe;
    size_t count = 0, callers = calls_before_library(calls, graft->sampled);
    for (; node && count < DEEPEST_LIBRARY_PATH && is_of_library(kind_of(graft, node));
         node = graft->profile->nodes.items[node].parent)
        regions[count++] = graft->profile->nodes.items[node].region;
    if (node || !count || !callers)
        return probe;
    node = descend_calls(graft, 0, calls, 0, callers);
    while (count)
        node = descend(graft, node, regions[--count], 0);
    return node;
}

static void move_amount(struct graft *graft, uint32_t from, uint32_t to, uint32_t metric,
                        double amount)
{
    if (from == to)
        return;
    struct amount *source = &node_amounts(graft->profile, from)[metric];
    node_amounts(graft->profile, to)[metric].exclusive += amount;
    source->exclusive = source->exclusive - amount > 1e-12 ? source->exclusive - amount : 0;
    if (graft->profile->nodes.items[from].region != graft->profile->nodes.items[to].region)
        graft->profile->nodes.items[from].flags |= NODE_ESTIMATED;
}

static void index_probed_callees(struct graft *graft)
{
    FOR_EACH (node, graft->profile->nodes) {
        const struct region *region = &graft->run->regions.items[node->region];
        if (region->kind == KIND_ROUTINE)
            index_add(&graft->probed_callees, hash_number(routine_key(region), node->caller),
                      node->region);
    }
}

/* A sample in a probed routine's first or last instructions finds its caller's node current. */
static bool is_probed_callee(const struct graft *graft, uint32_t probe, const struct call *call)
{
    if (call->region == NONE || !graft->probed_callees.count)
        return false;
    const struct region *regions = graft->run->regions.items;
    uint64_t key =
        hash_number(routine_key(&regions[call->region]), graft->profile->nodes.items[probe].region);
    uint32_t callee = index_find(&graft->probed_callees, key);
    return callee != NONE && is_same_routine(&regions[callee], &regions[call->region]);
}

/* `state` is the region for being in the kernel or blocked there, or NONE. */
static uint32_t node_for(struct graft *graft, uint32_t probe, const call_list *calls,
                         uint32_t state)
{
    graft->path++;
    uint32_t node = place_under_callers(graft, probe, calls);
    /* Time in MPI, in I/O or in a wait keeps its kind, which the analyses go by. */
    enum region_kind kind = kind_of(graft, probe);
    if (is_of_library(kind) && kind != KIND_OPENMP)
        return node;
    size_t first = calls_within_probe(calls, graft->run, graft->profile, probe);
    if (first < calls->count && !is_probed_callee(graft, probe, &calls->items[first]))
        node = descend_calls(graft, node, calls, first,
                             state == graft->sampled->blocked_region ? calls_up_to_c_library(calls)
                                                                     : calls->count);
    return state != NONE ? descend(graft, node, state, NODE_ESTIMATED | NODE_UNTIMED) : node;
}

static void graft_stack(struct graft *graft, const struct stack_frame *frame,
                        const call_list *calls, const struct shares *shares)
{
    const struct {
        uint32_t state;
        double seen, time_per_second;
        bool is_running;
    } parts[] = {
        {NONE, frame->running, shares->time_per_running, true},
        {graft->sampled->kernel_region, frame->in_kernel, shares->time_per_running, true},
        {graft->sampled->blocked_region, frame->blocked, shares->time_per_blocked, false},
    };
    size_t metric_count = graft->profile->metric_count;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].seen <= 0)
            continue;
        uint32_t node = node_for(graft, frame->probe, calls, parts[i].state);
        move_amount(graft, frame->probe, node, 0, parts[i].seen * parts[i].time_per_second);
        for (uint32_t m = 1; parts[i].is_running && m < metric_count; m++)
            move_amount(graft, frame->probe, node, m,
                        parts[i].seen * part_per_running(graft, frame->probe, shares) *
                            graft->measured[frame->probe * metric_count + m].exclusive);
    }
}

/* A place under sampled callers where an MPI call or a construct was seen, and its time there. */
struct home {
    uint32_t region, caller;
    double weight;
};

typedef LIST_OF(struct home) home_list;

static int by_region_and_weight(const void *left, const void *right)
{
    const struct home *a = left, *b = right;
    return COMPARE(a->region, b->region) ?: COMPARE(b->weight, a->weight);
}

/* Each region's heaviest few, with weights that add up to 1. */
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
            APPEND(homes, (struct home){node->region, node->parent, within[i]});
    }
    SORT(homes, by_region_and_weight);
    for (size_t first = 0, end = 0; first < homes.count; first = end) {
        double total = 0;
        for (; end < homes.count && homes.items[end].region == homes.items[first].region; end++)
            total += end < first + MOST_HOMES ? homes.items[end].weight : 0;
        for (size_t i = first; i < end && i < first + MOST_HOMES; i++)
            APPEND(kept, homes.items[i])->weight /= total;
    }
    free(within);
    free(homes.items);
    return kept;
}

/* Continues the path at hand with a node's own, less the root. `source` may be the graft's. */
static uint32_t descend_like(struct graft *graft, uint32_t node, const struct profile *source,
                             uint32_t model)
{
    LIST_OF(struct node) steps = {0};
    for (; model; model = source->nodes.items[model].parent)
        APPEND(steps, source->nodes.items[model]);
    for (size_t i = steps.count; i--;)
        node = descend(graft, node, steps.items[i].region,
                       steps.items[i].flags & (NODE_ESTIMATED | NODE_UNTIMED));
    free(steps.items);
    return node;
}

/* Samples do not place all of a library's time: a brief call may have had none, and a worker's
   stack lacks its team's callers. What is left at the root goes where `guide` shows the same call
   or construct. The guide is the thread itself, or the one that starts its teams. */
static void move_rest_home(struct graft *graft, const struct profile *guide, bool only_constructs)
{
    struct profile *profile = graft->profile;
    home_list homes = find_homes(graft->run, guide);
    struct index first_home = {0};
    FOR_EACH (home, homes)
        index_add(&first_home, hash_number(1, home->region), (size_t)(home - homes.items));
    size_t count = homes.count ? profile->nodes.count : 0;
    uint32_t *top = NEW_ARRAY(uint32_t, count);
    for (uint32_t node = 1; node < count; node++) {
        uint32_t parent = profile->nodes.items[node].parent;
        top[node] = parent ? top[parent] : node;
        uint32_t region = profile->nodes.items[top[node]].region;
        if (only_constructs ? kind_of(graft, top[node]) != KIND_OPENMP
                            : region == graft->sampled->blocked_region)
            continue;
        double left = 1;
        for (size_t i = index_find(&first_home, hash_number(1, region));
             i < homes.count && homes.items[i].region == region &&
             node_amounts(profile, node)->exclusive > 0;
             i++) {
            graft->path++;
            uint32_t caller = descend_like(graft, 0, guide, homes.items[i].caller);
            uint32_t copy = descend_like(graft, caller, profile, node);
            for (uint32_t m = 0; m < profile->metric_count; m++)
                move_amount(graft, node, copy, m,
                            node_amounts(profile, node)[m].exclusive *
                                (left > homes.items[i].weight ? homes.items[i].weight / left : 1));
            left -= homes.items[i].weight;
        }
    }
    free(top);
    free(homes.items);
    index_free(&first_home);
}

static bool has_construct_at_root(const struct run *run, const struct profile *profile)
{
    FOR_EACH (node, profile->nodes)
        if (!node->parent && run->regions.items[node->region].kind == KIND_OPENMP)
            return true;
    return false;
}

static struct shares *share_out(struct graft *graft, const struct thread_samples *samples)
{
    size_t count = graft->profile->nodes.count;
    struct shares *shares = NEW_ARRAY(struct shares, count);
    FOR_EACH (frame, samples->frames) {
        if (frame->probe >= count) /* made after a snapshot had written the thread */
            continue;
        shares[frame->probe].count += frame->count;
        shares[frame->probe].running += frame->running + frame->in_kernel;
        shares[frame->probe].blocked += frame->blocked;
    }
    struct amount *root = node_amounts(graft->profile, 0);
    root->exclusive += samples->earlier;
    if (samples->flags & SAMPLES_WITHOUT_PROBES)
        root->exclusive = fmax(root->exclusive, shares->running + shares->blocked);
    if (samples->earlier > 0 || samples->flags & SAMPLES_WITHOUT_PROBES)
        graft->profile->nodes.items->flags |= NODE_ESTIMATED | NODE_UNTIMED;
    for (size_t node = 0; node < count; node++)
        work_out_shares(&shares[node], node_amounts(graft->profile, node)->exclusive,
                        samples->flags & SAMPLES_SEE_BLOCKING);
    size_t amounts = count * graft->profile->metric_count;
    graft->measured = memcpy(NEW_ARRAY(struct amount, amounts), root, amounts * sizeof *root);
    return shares;
}

static void graft_samples(struct run *run, const struct thread *thread, struct profile *profile)
{
    struct thread_samples samples = {0};
    if (!thread_samples_load(&samples, run, thread))
        return;
    const struct thread *first = &run->threads.items[thread->process->first_thread];
    struct profile master = {0};
    if (thread != first && has_construct_at_root(run, profile))
        profile_load(&master, run, first);
    struct graft graft = {.run = run,
                          .sampled = sampled_run_of(run),
                          .profile = profile,
                          .cpu_metric = run_find_metric(run, "CPU_TIME"),
                          .last_path_of_region = NEW_ARRAY(uint32_t, run->regions.count)};
    size_t probe_count = profile->nodes.count;
    struct shares *shares = share_out(&graft, &samples);
    index_probed_callees(&graft);
    call_list calls = {0};
    FOR_EACH (frame, samples.frames) {
        if (!frame->count || frame->probe >= probe_count)
            continue;
        stack_calls(&calls, graft.sampled, &samples, frame);
        graft_stack(&graft, frame, &calls, &shares[frame->probe]);
    }
    move_rest_home(&graft, profile, false);
    move_rest_home(&graft, &master, true);
    profile_free(&master);
    free(calls.items);
    free(shares);
    free(graft.measured);
    free(graft.last_path_of_region);
    index_free(&graft.child_by_key);
    index_free(&graft.probed_callees);
    free(samples.frames.items);
}

static const struct model_extension sampling = {sampled_run_open, graft_samples};
REGISTER(model_extension, sampling);
