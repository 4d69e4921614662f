/* Who is behind the ranks of a communicator or a window. Kept in an attribute, so that MPI itself
   says when a handle dies. */
#pragma once

#include "runtime/mpi/part/tallies.h"

struct mpi_group {
    int rank, size;
    int peer_count; /* the remote group's size, or else `size` */
    bool is_inter;
    uint64_t identity; /* the same on all members; unless tracing, duplicates share it */
    uint32_t meetings; /* its collectives so far */
    struct epoch_partners *partners; /* of a window: its origins and its targets; or NULL */
    mpi_handle peers;
    int *world_ranks; /* of the peers, each + 2, or 0 until it is needed; NULL for the world */

    /* Of a topology; filled at its first neighbourhood collective. */
    bool knows_neighbours;
    int sources, destinations;
    uint64_t missing_neighbours; /* a bit for each MPI_PROC_NULL at the edge of a grid */
};

extern struct mpi_group profrt_mpi_world;

void profrt_mpi_start_groups(void);

/* Counts up as groups die, which empties the threads' caches. */
extern _Atomic uint64_t profrt_mpi_group_generation;

static inline struct mpi_group *cached_group(const struct mpi_call *call, mpi_handle handle)
{
    const struct cached_group *cached = &call->tallies->groups[cache_slot(handle)];
    return cached->handle == handle && cached->generation == profrt_mpi_group_generation
               ? cached->group
               : NULL;
}

/* These three give NULL when memory has run out. */
struct mpi_group *profrt_mpi_find_group(const struct mpi_call *call, mpi_handle communicator);
struct mpi_group *profrt_mpi_window_group(const struct mpi_call *call);

static inline struct mpi_group *group_with(const struct mpi_call *call, mpi_handle communicator)
{
    if (communicator == mpi.world)
        return &profrt_mpi_world;
    struct mpi_group *group = cached_group(call, communicator);
    return LIKELY(group) ? group : profrt_mpi_find_group(call, communicator);
}

static inline struct mpi_group *group_of(const struct mpi_call *call)
{
    return group_with(call, communicator_of(call));
}

static inline int member_total(const struct mpi_group *group)
{
    return group->size + (group->is_inter ? group->peer_count : 0);
}

/* Counts a collective, and notes it. */
static inline void note_meeting(const struct mpi_call *call, struct mpi_group *group,
                                enum sync_kind kind)
{
    group->meetings++;
    if (is_noted(call))
        note_sync(call, kind, member_total(group), sync_object(group->identity, 0),
                  group->meetings);
}

/* -1 stands for a process of another job. */
void profrt_mpi_translate_ranks(mpi_handle group, int count, const int *ranks, int *world_ranks);
void profrt_mpi_translate(struct mpi_group *group, int peer);

/* -1 for what is no rank, and for a process of another job. `group` may be NULL. */
static inline int world_rank(struct mpi_group *group, int peer)
{
    if (!group || peer < 0 || peer >= group->peer_count)
        return -1;
    if (!group->world_ranks)
        return peer;
    if (UNLIKELY(!group->world_ranks[peer]))
        profrt_mpi_translate(group, peer);
    return group->world_ranks[peer] - 2;
}

void profrt_mpi_find_neighbours(struct mpi_group *group, mpi_handle communicator);
