#include "runtime/mpi/part/groups.h"

#include <pthread.h>
#include <string.h>

#include "runtime/core/process.h"
#include "runtime/core/tracer.h"
#include "runtime/mpi/part/sessions.h"
#include "runtime/mpi/part/untracked.h"

struct mpi_group profrt_mpi_world;
_Atomic uint64_t profrt_mpi_group_generation;

static int communicator_key = MPI_KEYVAL_INVALID, window_key = MPI_KEYVAL_INVALID;
static pthread_mutex_t making = PTHREAD_MUTEX_INITIALIZER;

static int forget(struct mpi_group *group)
{
    profrt_mpi_group_generation++;
    PMPI_Group_free(&group->peers);
    /* A traced receive may outlive its communicator. */
    if (!group->identity)
        untracked_free(group);
    return MPI_SUCCESS;
}

static int forget_communicator(MPI_Comm communicator, int key, void *group, void *extra)
{
    (void)communicator, (void)key, (void)extra;
    return forget(group);
}

static int forget_window(MPI_Win window, int key, void *group, void *extra)
{
    (void)window, (void)key, (void)extra;
    return forget(group);
}

static void translate(MPI_Group group, int count, const int *ranks, int *world_ranks)
{
    MPI_Group world = profrt_mpi_world_group();
    PMPI_Group_translate_ranks(group, count, ranks, world, world_ranks);
    PMPI_Group_free(&world);
    for (int i = 0; i < count; i++)
        world_ranks[i] = world_ranks[i] == MPI_UNDEFINED ? -1 : world_ranks[i];
}

/* One at a time, because a rank of a large job talks to few of the others. */
void profrt_mpi_translate(struct mpi_group *group, int peer)
{
    int rank = -1;
    translate(group->peers, 1, &peer, &rank);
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

static void tell_tracer(struct mpi_group *group, MPI_Comm communicator)
{
    int locals = group->is_inter ? group->size : 0, count = group->peer_count + locals;
    int *ranks = untracked_malloc(3 * (size_t)count * sizeof *ranks);
    if (!ranks)
        return;
    int *members = ranks + count;
    for (int i = 0; i < count; i++)
        ranks[i] = members[i] = i;
    if (group->world_ranks)
        translate(group->peers, group->peer_count, ranks, members);
    for (int i = 0; group->world_ranks && i < group->peer_count; i++)
        group->world_ranks[i] = members[i] + 2;
    if (group->is_inter) {
        /* Both sides must list the two groups in the same order. */
        MPI_Group local;
        PMPI_Comm_group(communicator, &local);
        translate(local, locals, ranks, members + group->peer_count);
        PMPI_Group_free(&local);
        memcpy(members + count, members, (size_t)group->peer_count * sizeof *members);
        members += members[group->peer_count] < members[0] ? group->peer_count : 0;
    }
    group->identity = identify(members, count);
    profrt_tracer->communicator(group->identity, members, count);
    untracked_free(ranks);
}

void profrt_mpi_start_groups(void)
{
    struct mpi_group *world = &profrt_mpi_world;
    world->rank = profrt_process.rank;
    world->peer_count = world->size = profrt_process.ranks;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_communicator, &communicator_key, NULL);
    PMPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, forget_window, &window_key, NULL);
    if (profrt_tracer)
        tell_tracer(world, MPI_COMM_WORLD);
}

/* Takes over `peers`. */
static struct mpi_group *new_group(MPI_Group peers)
{
    int count = 0;
    PMPI_Group_size(peers, &count);
    struct mpi_group *group = untracked_malloc(sizeof *group + (size_t)count * sizeof(int));
    if (!group) {
        PMPI_Group_free(&peers);
        return NULL;
    }
    *group = (struct mpi_group){.size = count,
                                .peer_count = count,
                                .peers = peers,
                                .world_ranks = memset(group + 1, 0, (size_t)count * sizeof(int))};
    return group;
}

static struct mpi_group *find_for_communicator(MPI_Comm communicator)
{
    struct mpi_group *group = NULL;
    int found = 0, is_inter = 0;
    if (PMPI_Comm_get_attr(communicator, communicator_key, &group, &found) != MPI_SUCCESS || found)
        return group;
    MPI_Group peers;
    PMPI_Comm_test_inter(communicator, &is_inter);
    (is_inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(communicator, &peers);
    if (!(group = new_group(peers)))
        return NULL;
    group->is_inter = is_inter;
    PMPI_Comm_rank(communicator, &group->rank);
    PMPI_Comm_size(communicator, &group->size);
    if (profrt_tracer)
        tell_tracer(group, communicator);
    PMPI_Comm_set_attr(communicator, communicator_key, group);
    return group;
}

static struct mpi_group *find_for_window(MPI_Win window)
{
    struct mpi_group *group = NULL;
    int found = 0;
    if (PMPI_Win_get_attr(window, window_key, &group, &found) != MPI_SUCCESS || found)
        return group;
    MPI_Group peers;
    PMPI_Win_get_group(window, &peers);
    if ((group = new_group(peers)))
        PMPI_Win_set_attr(window, window_key, group);
    return group;
}

static struct mpi_group *keep(const struct mpi_call *call, uintptr_t handle, uint64_t generation,
                              struct mpi_group *group)
{
    call->tallies->groups[cache_slot(handle)] = (struct cached_group){handle, generation, group};
    return group;
}

struct mpi_group *profrt_mpi_find_group(const struct mpi_call *call, MPI_Comm communicator)
{
    uint64_t generation = profrt_mpi_group_generation;
    pthread_mutex_lock(&making);
    struct mpi_group *group = find_for_communicator(communicator);
    pthread_mutex_unlock(&making);
    return keep(call, (uintptr_t)communicator, generation, group);
}

struct mpi_group *profrt_mpi_window_group(const struct mpi_call *call)
{
    MPI_Win window = window_of(call);
    uint64_t generation = profrt_mpi_group_generation;
    struct mpi_group *group = cached_group(call, (uintptr_t)window);
    if (LIKELY(group))
        return group;
    pthread_mutex_lock(&making);
    group = find_for_window(window);
    pthread_mutex_unlock(&making);
    return keep(call, (uintptr_t)window, generation, group);
}

void profrt_mpi_find_neighbours(struct mpi_group *group, MPI_Comm communicator)
{
    int topology = MPI_UNDEFINED, dimensions = 0, is_weighted;
    PMPI_Topo_test(communicator, &topology);
    if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(communicator, &group->sources, &group->destinations,
                                        &is_weighted);
    } else if (topology == MPI_GRAPH) {
        PMPI_Graph_neighbors_count(communicator, group->rank, &group->sources);
        group->destinations = group->sources;
    } else if (topology == MPI_CART) {
        PMPI_Cartdim_get(communicator, &dimensions);
        group->sources = group->destinations = 2 * dimensions;
    }
    for (int dimension = 0; dimension < dimensions && dimension < 32; dimension++) {
        int sides[2];
        PMPI_Cart_shift(communicator, dimension, 1, sides, sides + 1);
        for (int side = 0; side < 2; side++)
            group->missing_neighbours |= (uint64_t)(sides[side] == MPI_PROC_NULL)
                                         << (2 * dimension + side);
    }
    group->knows_neighbours = true;
}
