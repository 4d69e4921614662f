#include "analysis/loops/figures.h"

#include <math.h>
#include <string.h>

#include "analysis/analyses/activity.h"
#include "analysis/support/text.h"
#include "runtime/format/site_text.h"

struct gathering {
    struct run *run;
    struct run_loops result;
    struct count_metrics metrics;
    struct profile profile;
    LIST_OF(uint32_t) owners; /* for each node, its loop's position, NONE or NOT_COMPUTING */
    LIST_OF(const struct thread *) last_threads; /* for each loop */
    LIST_OF(size_t) last_nodes;                  /* likewise, by `node_count` */
    size_t node_count;
    struct thread_samples samples;
    struct index stall_by_site;
};

#define NOT_COMPUTING (NONE - 1)

static uint64_t name_key(const struct region *loop)
{
    return hash_text(hash_text(1, loop->name), loop->file);
}

static uint32_t position_of(struct gathering *g, uint32_t region, uint32_t routine)
{
    struct run_loops *result = &g->result;
    uint32_t at =
        index_add(&result->by_name, name_key(&g->run->regions.items[region]), result->loops.count);
    if (at == result->loops.count) {
        APPEND(result->loops,
               (struct loop_figures){.region = region, .routine = routine, .outer = NONE});
        APPEND(g->last_threads, NULL);
        APPEND(g->last_nodes, 0);
    }
    return at;
}

static double amount_of(const struct thread *thread, const struct amount *amounts, uint32_t metric)
{
    return metric != NONE && thread->metric_mask >> metric & 1 ? amounts[metric].exclusive : NAN;
}

static void add_node(struct gathering *g, const struct thread *thread, uint32_t node,
                     uint32_t owner)
{
    const struct amount *amounts = node_amounts(&g->profile, node);
    if (owner == NOT_COMPUTING)
        return;
    g->result.seconds += amounts->exclusive;
    if (owner == NONE)
        return;
    struct loop_figures *loop = &g->result.loops.items[owner];
    loop->seconds += amounts->exclusive;
    loop->running_seconds +=
        amounts->exclusive *
        (1 - fmin(1, share_of(thread->process->cpu_wait, thread->process->wall)));
    if (amounts->exclusive > 0 && g->last_threads.items[owner] != thread) {
        g->last_threads.items[owner] = thread;
        loop->threads++;
    }
    for (size_t kind = 0; kind < COUNTED_KINDS; kind++)
        loop->counts[kind] += amount_of(thread, amounts, g->metrics.counts[kind]);
    loop->memory_misses += amount_of(thread, amounts, g->metrics.memory_misses);
    for (size_t i = 0; i < COUNT_OF(g->metrics.flops); i++)
        if (!i || g->metrics.flops[i] != NONE)
            loop->flops += amount_of(thread, amounts, g->metrics.flops[i]);
}

/* Once for each loop on the node's path, however often recursion has entered it. */
static void add_to_loops_around(struct gathering *g, uint32_t node)
{
    double seconds = node_amounts(&g->profile, node)->exclusive;
    const uint32_t *owners = g->owners.items;
    for (uint32_t at = node; at != NONE; at = g->profile.nodes.items[at].parent) {
        if (owners[at] >= NOT_COMPUTING || g->last_nodes.items[owners[at]] == g->node_count)
            continue;
        g->last_nodes.items[owners[at]] = g->node_count;
        g->result.loops.items[owners[at]].inclusive_seconds += seconds;
    }
}

static void note_nesting(struct gathering *g, uint32_t outer, uint32_t inner)
{
    struct loop_figures *loops = g->result.loops.items;
    if (outer >= NOT_COMPUTING || outer == inner || loops[inner].outer != NONE)
        return;
    loops[inner].outer = loops[outer].region;
    loops[outer].inner_count++;
}

static uint32_t nearest_routine(const struct gathering *g, uint32_t node)
{
    const struct node *nodes = g->profile.nodes.items;
    while (node != NONE && g->run->regions.items[nodes[node].region].kind != KIND_ROUTINE)
        node = nodes[node].parent;
    return node == NONE ? NONE : nodes[node].region;
}

static void add_samples(struct gathering *g, const struct thread *thread)
{
    const struct sampled_run *sampled = samples_of_run(g->run);
    if (!sampled || !thread_samples_load(&g->samples, g->run, thread))
        return;
    FOR_EACH (frame, g->samples.frames) {
        uint32_t owner = frame->probe < g->owners.count ? g->owners.items[frame->probe] : NONE;
        if (!frame->count || frame->site == NONE || owner >= NOT_COMPUTING ||
            sampled->sites.items[frame->site].role > CODE_OF_C_LIBRARY)
            continue;
        uint32_t kind = index_find(&g->stall_by_site, frame->site);
        if (kind == NONE)
            kind = index_add(&g->stall_by_site, frame->site,
                             stall_at(g->run, &sampled->sites.items[frame->site]));
        if (kind < STALL_KINDS && frame->running > 0) {
            g->result.loops.items[owner].samples += frame->count;
            g->result.loops.items[owner].stalls[kind] += frame->running;
        }
    }
}

static void add_thread(struct gathering *g, const struct thread *thread)
{
    const struct region *regions = g->run->regions.items;
    g->owners.count = 0;
    FOR_EACH (node, g->profile.nodes) {
        uint32_t index = (uint32_t)g->owners.count;
        uint32_t owner = node->parent == NONE ? NONE : g->owners.items[node->parent];
        enum region_kind kind = regions[node->region].kind;
        if (kind == KIND_LOOP) {
            uint32_t outer = owner;
            owner = position_of(g, node->region, nearest_routine(g, index));
            note_nesting(g, outer, owner);
            g->result.loops.items[owner].entries += node->calls;
            g->result.loops.items[owner].is_time_estimated |= (node->flags & NODE_UNTIMED) != 0;
        } else if (!is_own_work(&regions[node->region])) {
            owner = NOT_COMPUTING;
        } else if (owner == NOT_COMPUTING && kind != KIND_SAMPLE) {
            owner = NONE; /* a task that runs during a wait */
        }
        APPEND(g->owners, owner);
        add_node(g, thread, index, owner);
        g->node_count++;
        if (owner < NOT_COMPUTING)
            add_to_loops_around(g, index);
    }
    FOR_EACH (event, g->profile.events) {
        uint32_t owner = event->context < g->owners.count ? g->owners.items[event->context] : NONE;
        if (owner < NOT_COMPUTING && starts_with(regions[event->region].name, SITE_TRIPS_PREFIX))
            event_add(&g->result.loops.items[owner].trips, event);
    }
}

bool has_timed_loops(const struct run *run)
{
    FOR_EACH (region, run->regions)
        if (region->kind == KIND_LOOP)
            return run->metrics.count && run->metrics.items[0].is_time;
    return false;
}

struct run_loops run_loops_of(struct run *run)
{
    struct gathering g = {run, {.source = count_source_of(run)}, .metrics = count_metrics_of(run)};
    if (!has_timed_loops(run))
        return g.result;
    FOR_EACH (thread, run->threads) {
        profile_load(&g.profile, run, thread);
        add_thread(&g, thread);
        add_samples(&g, thread);
    }
    profile_free(&g.profile);
    free(g.owners.items);
    free(g.last_threads.items);
    free(g.last_nodes.items);
    thread_samples_free(&g.samples);
    index_free(&g.stall_by_site);
    return g.result;
}

void run_loops_free(struct run_loops *loops)
{
    free(loops->loops.items);
    index_free(&loops->by_name);
}

const struct loop_figures *run_loops_find(const struct run_loops *loops, const struct region *loop)
{
    uint32_t at = index_find(&loops->by_name, name_key(loop));
    return at == NONE ? NULL : &loops->loops.items[at];
}
