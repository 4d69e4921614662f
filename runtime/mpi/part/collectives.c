/* The sizes of collectives, from just those arguments that are significant on this rank. */
#include "runtime/mpi/part/measurers.h"
#include "runtime/mpi/part/state.h"
#include "runtime/record/tracer.h"
#include "runtime/system/clock.h"

struct volume {
    bool takes_part, has_share;
    enum sync_kind meeting;
    uint64_t share; /* what the rank puts in; for a broadcast or a scatter, what it gets */
    struct prof_collective traced;
};

/* The positions of a count, or of counts, and of their type or types. */
struct side {
    int count, type;
};

static uint64_t block(const struct mpi_call *call, struct side side, int index)
{
    int64_t count = count_at(call, side.count, index);
    return count > 0 ? bytes_of(call, count, type_at(call, side.type, index)) : 0;
}

static uint64_t blocks(const struct mpi_call *call, struct side side, int count, uint64_t missing)
{
    char parameter = call->routine->parameters[side.count];
    if (parameter == TAKES_INT || parameter == TAKES_COUNT)
        return (uint64_t)(count - __builtin_popcountll(missing)) * block(call, side, 0);
    uint64_t bytes = 0;
    for (int i = 0; i < count; i++, missing >>= 1)
        bytes += missing & 1 ? 0 : block(call, side, i);
    return bytes;
}

static void measure_rooted(const struct mpi_call *call, struct mpi_group *group, struct side send,
                           struct side receive, struct volume *volume)
{
    enum shape shape = call->routine->shape;
    int root = int_at(call, call->routine->communicator - 1);
    bool is_root = group->is_inter ? root == mpi.root : root == group->rank;
    bool is_outward = shape == SHAPE_BROADCAST || shape == SHAPE_SCATTER;
    struct side of_root = is_outward ? send : receive, of_others = is_outward ? receive : send;
    volume->takes_part = !group->is_inter || root != mpi.no_process;
    volume->has_share = !group->is_inter || root >= 0;
    volume->meeting = !volume->takes_part ? SYNC_MEET_SOME
                      : is_outward        ? is_root ? SYNC_MEET_AS_SOURCE : SYNC_MEET_SOURCE
                      : is_root           ? SYNC_MEET_ALL
                                          : SYNC_MEET_SOME;
    if (volume->has_share)
        volume->share = is_root ? block(call, of_root, root) : block(call, of_others, 0);
    if (!profrt_tracer)
        return;
    uint64_t at_root = !is_root                ? 0
                       : shape == SHAPE_REDUCE ? block(call, of_root, 0)
                                               : blocks(call, of_root, group->peer_count, 0);
    volume->traced.bytes_sent = is_outward ? at_root : volume->share;
    volume->traced.bytes_received = is_outward ? volume->share : at_root;
    volume->traced.root = is_root ? profrt_mpi_world.rank : world_rank(group, root);
}

static void measure_exchange(const struct mpi_call *call, struct mpi_group *group, struct side send,
                             struct side receive, struct volume *volume)
{
    const struct mpi_routine *routine = call->routine;
    bool is_local = routine->is_among_neighbours;
    if (is_local && !group->knows_neighbours)
        profrt_mpi_find_neighbours(group, communicator_of(call));
    uint64_t missing = is_local ? group->missing_neighbours : 0;
    bool in_place = profrt_mpi_sends_in_place(call);
    if (in_place)
        send = receive;
    volume->share =
        routine->shape == SHAPE_ALL_GATHER
            ? block(call, send, in_place ? group->rank : 0)
            : blocks(call, send, is_local ? group->destinations : group->peer_count, missing);
    volume->traced.bytes_sent = volume->share;
    if (profrt_tracer)
        volume->traced.bytes_received =
            blocks(call, receive, is_local ? group->sources : group->peer_count, missing);
}

static struct volume volume_of(const struct mpi_call *call, struct mpi_group *group)
{
    const struct mpi_routine *routine = call->routine;
    struct volume volume = {true,
                            true,
                            routine->needs_all_members ? SYNC_MEET_ALL : SYNC_MEET_SOME,
                            0,
                            {.communicator = group->identity, .root = -1}};
    struct side send = {routine->type - 1, routine->type}, receive = send;
    if (routine->type != routine->last_type) {
        send.count = 1;
        receive = (struct side){routine->type + 2, routine->last_type};
    }
    switch (routine->shape) {
    case SHAPE_BARRIER:
        break;
    case SHAPE_ALL_REDUCE:
        volume.traced.bytes_sent = volume.traced.bytes_received = volume.share =
            block(call, send, 0);
        break;
    case SHAPE_REDUCE_SCATTER:
        volume.traced.bytes_sent = volume.share = blocks(call, send, group->size, 0);
        volume.traced.bytes_received = block(call, send, group->rank);
        break;
    case SHAPE_ALL_GATHER:
    case SHAPE_ALL_TO_ALL:
        measure_exchange(call, group, send, receive, &volume);
        break;
    default:
        measure_rooted(call, group, send, receive, &volume);
    }
    return volume;
}

void profrt_mpi_note_arrival(const struct mpi_call *call, const struct pending *collective)
{
    if (is_noted(call))
        note_sync(call,
                  collective->meeting == SYNC_MEET_AS_SOURCE ? SYNC_ARRIVE_AS_SOURCE : SYNC_ARRIVE,
                  (int)collective->members, sync_object(collective->identity, 0),
                  (uint32_t)collective->tag);
}

/* Members may start persistent collectives in any order, so each counts its own starts. */
static void begin_request(const struct mpi_call *call, struct mpi_group *group,
                          const struct volume *volume)
{
    struct pending pending = {.identity = group->identity,
                              .bytes = volume->share,
                              .peer = volume->has_share ? 0 : -1,
                              .tag = (int)++group->meetings,
                              .members = (unsigned)member_total(group),
                              .meeting = volume->meeting};
    if (call->routine->is_persistent)
        pending.identity = profrt_pair_key(group->identity, group->meetings);
    else
        profrt_mpi_note_arrival(call, &pending);
    remember_request(call, pending);
}

void profrt_mpi_collective(struct mpi_call *call)
{
    const struct mpi_routine *routine = call->routine;
    int64_t in_barrier = 0;
    if (UNLIKELY(profrt_mpi_job.adds_barriers) && routine->request == ABSENT) {
        mpi.Barrier(communicator_of(call));
        in_barrier = profrt_ticks() - call->start;
    }
    struct mpi_group *group = call_succeeds(call) ? group_of(call) : NULL;
    int64_t ticks = end_call(call);
    if (!group)
        return;
    struct volume volume = volume_of(call, group);
    if (volume.has_share && !routine->is_persistent)
        tally_event(call, routine->size_name, (double)volume.share);
    if (routine->request != ABSENT) {
        begin_request(call, group, &volume);
        return;
    }
    if (volume.takes_part)
        profrt_mpi_tally_collective(call, member_total(group), volume.share, ticks, in_barrier);
    if (UNLIKELY(profrt_tracer))
        profrt_tracer->collective(call->thread, &volume.traced);
    note_meeting(call, group, volume.meeting);
}
