#include "analysis/analyses/threading.h"

#include <math.h>

/* What a node lies within. */
struct surroundings {
    uint32_t routine;  /* a region of the run, or NONE */
    uint32_t parallel; /* a position in the list of regions, or NONE */
};

/* A parallel region's work in the thread and in the process at hand. */
struct tally {
    bool has_thread, has_forked;
    uint32_t threads;
    double inclusive, of_thread, sum, most;
};

struct gathering {
    const struct run *run;
    size_t metric;
    struct threading result;
    LIST_OF(unsigned char) constructs; /* by region: 1 + its enum construct, or 0 until it is met */
    struct index region_index, wait_index;
    LIST_OF(struct tally) tallies;
    LIST_OF(size_t) last_waiter; /* by wait site: the last thread counted there, from 1 */
    LIST_OF(struct surroundings) surroundings;
    size_t processes_with_regions;
    const struct process *process; /* at hand */
};

static enum construct construct_at(struct gathering *gathering, uint32_t region)
{
    while (gathering->constructs.count <= region)
        APPEND(gathering->constructs, 0);
    unsigned char *known = &gathering->constructs.items[region];
    if (!*known)
        *known = (unsigned char)(1 + construct_of(&gathering->run->regions.items[region]));
    return (enum construct)(*known - 1);
}

static uint32_t find_parallel(struct gathering *gathering, uint32_t region, uint32_t routine)
{
    uint32_t position =
        index_add(&gathering->region_index, region, gathering->result.regions.count);
    if (position == gathering->result.regions.count) {
        APPEND(gathering->result.regions,
               (struct parallel_region){.region = region, .routine = routine});
        APPEND(gathering->tallies, (struct tally){0});
    }
    return position;
}

static void add_wait(struct gathering *gathering, struct wait_site more)
{
    struct threading *result = &gathering->result;
    uint32_t position = index_add(&gathering->wait_index,
                                  (uint64_t)more.region << 32 | more.routine, result->waits.count);
    if (position == result->waits.count) {
        APPEND(result->waits, more);
        APPEND(gathering->last_waiter, 0);
    } else {
        result->waits.items[position].calls += more.calls;
        result->waits.items[position].time += more.time;
    }
    result->waits.items[position].threads +=
        gathering->last_waiter.items[position] != result->thread_count;
    gathering->last_waiter.items[position] = result->thread_count;
}

static void add_node(struct gathering *gathering, const struct profile *profile, size_t index)
{
    const struct node *node = &profile->nodes.items[index];
    struct surroundings within = gathering->surroundings.items[index];
    struct threading *result = &gathering->result;
    struct parallel_region *region =
        within.parallel == NONE ? NULL : &result->regions.items[within.parallel];
    double time = node_amounts(profile, index)[gathering->metric].exclusive;
    enum construct construct = construct_at(gathering, node->region);
    enum wait_cause cause = construct != NO_CONSTRUCT
                                ? construct_cause(construct)
                                : region_wait_cause(&gathering->run->regions.items[node->region]);
    if (cause == NOT_WAITING) {

        if (region) {
            region->work += time;
            gathering->tallies.items[within.parallel].of_thread += time;
            gathering->tallies.items[within.parallel].has_thread |=
                node->calls > 0 ||
                (time > 0 && gathering->run->regions.items[region->region].kind == KIND_KOKKOS);
        }
        return;
    }

    if (cause != WAIT_IDLE && (node->calls || time > 0))
        add_wait(gathering, (struct wait_site){.region = node->region,
                                               .routine = within.routine,
                                               .cause = cause,
                                               .calls = node->calls,
                                               .time = time});
    if (!region)
        return;
    region->waiting += time;

    /* Only the thread that starts a team forks. */
    if (construct == OMP_FORK) {
        region->instances += node->calls;
        gathering->tallies.items[within.parallel].has_forked = true;
    }
}

bool *kernels_with_teams(const struct run *run, const struct profile *profile)
{
    bool *has_team = NEW_ARRAY(bool, run->regions.count);
    FOR_EACH (node, profile->nodes)
        if (node->caller != NONE && run->regions.items[node->caller].kind == KIND_KOKKOS)
            has_team[node->caller] |=
                construct_of(&run->regions.items[node->region]) == OMP_JOIN_BARRIER;
    return has_team;
}

static void add_thread(struct gathering *gathering, const struct thread *thread,
                       const struct profile *profile)
{
    double outside = 0, inside = 0;
    gathering->result.thread_count++;
    RESERVE(gathering->surroundings, profile->nodes.count);
    bool *has_team = kernels_with_teams(gathering->run, profile);
    for (size_t i = 0; i < profile->nodes.count; i++) {
        const struct node *node = &profile->nodes.items[i];
        struct surroundings within =
            i ? gathering->surroundings.items[node->parent] : (struct surroundings){NONE, NONE};
        if (gathering->run->regions.items[node->region].kind == KIND_ROUTINE)
            within.routine = node->region;
        if (i &&
            (construct_at(gathering, node->region) == OMP_PARALLEL || has_team[node->region])) {
            within.parallel = find_parallel(gathering, node->region, within.routine);
            if (!(node->flags & NODE_RECURSIVE))
                gathering->tallies.items[within.parallel].inclusive +=
                    node_amounts(profile, i)[gathering->metric].inclusive;
        }
        gathering->surroundings.items[i] = within;
        add_node(gathering, profile, i);
        *(within.parallel == NONE ? &outside : &inside) +=
            node_amounts(profile, i)[gathering->metric].exclusive;
    }
    free(has_team);
    if (!thread->number && inside > 0) {
        gathering->processes_with_regions++;
        gathering->result.serial += outside;
        gathering->result.parallel += inside;
    }
    FOR_EACH (tally, gathering->tallies) {
        tally->threads += tally->has_thread;
        tally->sum += tally->of_thread;
        tally->most = fmax(tally->most, tally->of_thread);
        if (tally->has_forked)
            gathering->result.regions.items[tally - gathering->tallies.items].elapsed +=
                tally->inclusive;
        tally->has_thread = tally->has_forked = false;
        tally->inclusive = tally->of_thread = 0;
    }
}

static void end_process(struct gathering *gathering)
{
    gathering->result.process_count++;
    for (size_t i = 0; i < gathering->tallies.count; i++) {
        struct tally *tally = &gathering->tallies.items[i];
        struct parallel_region *region = &gathering->result.regions.items[i];
        if (tally->threads) {
            region->mean_work += tally->sum / tally->threads;
            region->most_work += tally->most;
        }
        if (tally->threads > region->threads)
            region->threads = tally->threads;
        *tally = (struct tally){0};
    }
}

static int longest_region_first(const void *a, const void *b)
{
    const struct parallel_region *left = a, *right = b;
    return COMPARE(right->elapsed, left->elapsed) ?: COMPARE(left->region, right->region);
}

static int longest_wait_first(const void *a, const void *b)
{
    const struct wait_site *left = a, *right = b;
    return COMPARE(right->time, left->time) ?: COMPARE(left->region, right->region);
}

static void conclude(struct gathering *gathering)
{
    struct threading *result = &gathering->result;
    FOR_EACH (region, result->regions) {
        if (region->most_work > region->mean_work)
            region->imbalance = 1 - region->mean_work / region->most_work;
        if (region->threads > result->widest_team)
            result->widest_team = region->threads;
    }
    if (gathering->processes_with_regions) {
        result->serial /= (double)gathering->processes_with_regions;
        result->parallel /= (double)gathering->processes_with_regions;
    }
    SORT(result->regions, longest_region_first);
    SORT(result->waits, longest_wait_first);
}

static void visit(void *state, const struct thread *thread, const struct profile *profile)
{
    struct gathering *gathering = state;
    if (gathering->process && gathering->process != thread->process)
        end_process(gathering);
    gathering->process = thread->process;
    add_thread(gathering, thread, profile);
}

struct visitor threading_begin(const struct run *run, size_t metric)
{
    struct gathering *gathering = NEW_ARRAY(struct gathering, 1);
    *gathering = (struct gathering){.run = run, .metric = metric};
    return (struct visitor){visit, gathering};
}

struct threading threading_finish(struct visitor visitor)
{
    struct gathering *gathering = visitor.state;
    end_process(gathering);
    conclude(gathering);
    struct threading result = gathering->result;
    index_free(&gathering->region_index);
    index_free(&gathering->wait_index);
    free(gathering->constructs.items);
    free(gathering->tallies.items);
    free(gathering->last_waiter.items);
    free(gathering->surroundings.items);
    free(gathering);
    return result;
}

bool has_threading(const struct run *run)
{
    FOR_EACH (region, run->regions)
        if (region->kind == KIND_OPENMP || region_wait_cause(region) != NOT_WAITING)
            return true;
    return false;
}

void threading_free(struct threading *threading)
{
    free(threading->regions.items);
    free(threading->waits.items);
    *threading = (struct threading){0};
}
