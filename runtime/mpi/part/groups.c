#include "runtime/mpi/part/groups.h"

#include <pthread.h>
#include <string.h>

#include "runtime/core/process.h"
#include "runtime/mpi/part/sessions.h"
#include "runtime/mpi/part/untracked.h"
#include "runtime/record/settings.h"
#include "runtime/record/tracer.h"

struct mpi_group profrt_mpi_world;
_Atomic uint64_t profrt_mpi_group_generation;

static int communicator_key, window_key;
static pthread_mutex_t making = PTHREAD_MUTEX_INITIALIZER;

static int forget(mpi_handle owner, int key, void *value, void *extra)
{
    (void)owner, (void)key, (void)extra;
    struct mpi_group *group = value;
    profrt_mpi_group_generation++;
    mpi.Group_free(&group->peers);
    /* A traced receive may outlive its communicator. */
    untracked_free(group->partners);
    if (!profrt_tracer)
        untracked_free(group);
    return MPI_SUCCESS;
}

void profrt_mpi_translate_ranks(mpi_handle group, int count, const int *ranks, int *world_ranks)
{
    mpi_handle world = profrt_mpi_world_group();
    mpi.Group_translate_ranks(group, count, ranks, world, world_ranks);
    mpi.Group_free(&world);
    for (int i = 0; i < count; i++)
        world_ranks[i] = world_ranks[i] == MPI_UNDEFINED ? -1 : world_ranks[i];
}

/* One at a time, because a rank of a large job talks to few of the others. */
void profrt_mpi_translate(struct mpi_group *group, int peer)
{
    int rank = -1;
    profrt_mpi_translate_ranks(group->peers, 1, &peer, &rank);
    group->world_ranks[peer] = rank + 2;
}

/* Communicators with the same members are made in the same order on each of them. */
static uint64_t identify(const int *members, int count)
{
    static struct prof_map made;
    uint64_t key = site_finish_key(
        site_hash(SITE_HASH_START, (const char *)members, (size_t)count * sizeof *members));
    uint64_t *earlier = profrt_map_obtain(&made, key, sizeof *earlier);
    return profrt_pair_key(key, earlier ? ++*earlier : 0);
}

/* Ranks that PROF_RANKS leaves out of a trace do this too, so that their logs agree with the
 * others. */
static void identify_fully(struct mpi_group *group, mpi_handle communicator)
{
    int locals = group->is_inter ? group->size : 0, count = group->peer_count + locals;
    int *ranks = untracked_malloc(3 * (size_t)count * sizeof *ranks);
    if (!ranks)
        return;
    int *members = ranks + count;
    for (int i = 0; i < count; i++)
        ranks[i] = members[i] = i;
    if (group->world_ranks)
        profrt_mpi_translate_ranks(group->peers, group->peer_count, ranks, members);
    for (int i = 0; group->world_ranks && i < group->peer_count; i++)
        group->world_ranks[i] = members[i] + 2;
    if (group->is_inter) {
        /* Both sides must list the two groups in the same order. */
        mpi_handle local = 0;
        mpi.Comm_group(communicator, &local);
        profrt_mpi_translate_ranks(local, locals, ranks, members + group->peer_count);
        mpi.Group_free(&local);
        memcpy(members + count, members, (size_t)group->peer_count * sizeof *members);
        members += members[group->peer_count] < members[0] ? group->peer_count : 0;
    }
    group->identity = identify(members, count);
    if (profrt_tracer)
        profrt_tracer->communicator(group->identity, members, count);
    untracked_free(ranks);
}

/* Without a trace, three of the members stand for all, so that the cost does not grow with them. */
static uint64_t signature_of(mpi_handle members)
{
    int count = 0, some[4];
    mpi.Group_size(members, &count);
    profrt_mpi_translate_ranks(members, 3, (const int[]){0, count > 1, count - 1}, some);
    some[3] = count;
    return site_finish_key(site_hash(SITE_HASH_START, (const char *)some, sizeof some));
}

static void sign(struct mpi_group *group, mpi_handle communicator)
{
    group->identity = signature_of(group->peers);
    if (group->is_inter) {
        mpi_handle local = 0;
        mpi.Comm_group(communicator, &local);
        group->identity += signature_of(local);
        mpi.Group_free(&local);
    }
}

void profrt_mpi_start_groups(void)
{
    struct mpi_group *world = &profrt_mpi_world;
    world->rank = profrt_process.rank;
    world->peer_count = world->size = profrt_process.ranks;
    mpi.Comm_create_keyval(profrt_mpi_copy_nothing, forget, &communicator_key, NULL);
    mpi.Win_create_keyval(profrt_mpi_copy_nothing, forget, &window_key, NULL);
    if (profrt_settings.trace)
        identify_fully(world, mpi.world);
}

/* Takes over `peers`. */
static struct mpi_group *new_group(mpi_handle peers)
{
    int count = 0;
    mpi.Group_size(peers, &count);
    struct mpi_group *group = untracked_malloc(sizeof *group + (size_t)count * sizeof(int));
    if (!group) {
        mpi.Group_free(&peers);
        return NULL;
    }
    *group = (struct mpi_group){.size = count,
                                .peer_count = count,
                                .peers = peers,
                                .world_ranks = memset(group + 1, 0, (size_t)count * sizeof(int))};
    return group;
}

static struct mpi_group *find_for_communicator(mpi_handle communicator)
{
    struct mpi_group *group = NULL;
    int found = 0, is_inter = 0;
    if (mpi.Comm_get_attr(communicator, communicator_key, &group, &found) != MPI_SUCCESS || found)
        return group;
    mpi_handle peers = 0;
    mpi.Comm_test_inter(communicator, &is_inter);
    (is_inter ? mpi.Comm_remote_group : mpi.Comm_group)(communicator, &peers);
    if (!(group = new_group(peers)))
        return NULL;
    group->is_inter = is_inter;
    mpi.Comm_rank(communicator, &group->rank);
    mpi.Comm_size(communicator, &group->size);
    if (profrt_settings.trace)
        identify_fully(group, communicator);
    else
        sign(group, communicator);
    mpi.Comm_set_attr(communicator, communicator_key, group);
    return group;
}

static struct mpi_group *find_for_window(mpi_handle window)
{
    struct mpi_group *group = NULL;
    int found = 0;
    if (mpi.Win_get_attr(window, window_key, &group, &found) != MPI_SUCCESS || found)
        return group;
    mpi_handle peers = 0;
    mpi.Win_get_group(window, &peers);
    if (!(group = new_group(peers)))
        return NULL;
    group->identity = ~signature_of(peers);
    mpi.Win_set_attr(window, window_key, group);
    return group;
}

static struct mpi_group *keep(const struct mpi_call *call, mpi_handle handle, uint64_t generation,
                              struct mpi_group *group)
{
    call->tallies->groups[cache_slot(handle)] = (struct cached_group){handle, generation, group};
    return group;
}

struct mpi_group *profrt_mpi_find_group(const struct mpi_call *call, mpi_handle communicator)
{
    uint64_t generation = profrt_mpi_group_generation;
    pthread_mutex_lock(&making);
    struct mpi_group *group = find_for_communicator(communicator);
    pthread_mutex_unlock(&making);
    return keep(call, communicator, generation, group);
}

struct mpi_group *profrt_mpi_window_group(const struct mpi_call *call)
{
    mpi_handle window = handle_at(call, call->routine->window, HANDLE_WINDOW);
    uint64_t generation = profrt_mpi_group_generation;
    struct mpi_group *group = cached_group(call, window);
    if (LIKELY(group))
        return group;
    pthread_mutex_lock(&making);
    group = find_for_window(window);
    pthread_mutex_unlock(&making);
    return keep(call, window, generation, group);
}

void profrt_mpi_find_neighbours(struct mpi_group *group, mpi_handle communicator)
{
    int topology = MPI_UNDEFINED, dimensions = 0, is_weighted;
    mpi.Topo_test(communicator, &topology);
    if (topology == mpi.distributed_graph) {
        mpi.Dist_graph_neighbors_count(communicator, &group->sources, &group->destinations,
                                       &is_weighted);
    } else if (topology == mpi.graph) {
        mpi.Graph_neighbors_count(communicator, group->rank, &group->sources);
        group->destinations = group->sources;
    } else if (topology == mpi.cartesian) {
        mpi.Cartdim_get(communicator, &dimensions);
        group->sources = group->destinations = 2 * dimensions;
    }
    for (int dimension = 0; dimension < dimensions && dimension < 32; dimension++) {
        int sides[2];
        mpi.Cart_shift(communicator, dimension, 1, sides, sides + 1);
        for (int side = 0; side < 2; side++)
            group->missing_neighbours |= (uint64_t)(sides[side] == mpi.no_process)
                                         << (2 * dimension + side);
    }
    group->knows_neighbours = true;
}
