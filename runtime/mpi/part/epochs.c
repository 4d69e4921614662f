/* The calls that open and close one-sided epochs, as syncs. */
#include "runtime/mpi/part/measurers.h"
#include "runtime/mpi/part/untracked.h"

enum {
    MOST_PARTNERS = 256
};

/* The ranks of MPI_COMM_WORLD at the other end of an epoch. */
struct epoch_partners {
    int count;
    int ranks[MOST_PARTNERS];
};

/* Post, start, complete and wait act as messages with these tags. */
enum {
    TAG_POSTED = -1,
    TAG_COMPLETED = -2
};

static void keep_partners(struct epoch_partners *partners, mpi_handle group)
{
    int count = 0, ranks[MOST_PARTNERS];
    mpi.Group_size(group, &count);
    partners->count = count <= MOST_PARTNERS ? count : 0;
    for (int i = 0; i < partners->count; i++)
        ranks[i] = i;
    if (partners->count)
        profrt_mpi_translate_ranks(group, partners->count, ranks, partners->ranks);
}

static void note_partners(const struct mpi_call *call, const struct mpi_group *window,
                          const struct epoch_partners *partners, enum sync_kind kind, int tag)
{
    for (int i = 0; i < partners->count && is_noted(call); i++)
        note_sync(call, kind, partners->ranks[i], sync_object(window->identity, tag), 0);
}

/* MPI may wait for the targets' posts in MPI_Win_start, or put that off until MPI_Win_complete. */
static void note_active_epoch(const struct mpi_call *call, struct mpi_group *window)
{
    if (!window->partners) {
        if (!(window->partners = untracked_malloc(2 * sizeof *window->partners)))
            return;
        window->partners[0].count = window->partners[1].count = 0;
    }
    struct epoch_partners *origins = window->partners, *targets = origins + 1;
    switch (call->routine->epoch) {
    case EPOCH_POST:
        keep_partners(origins, handle_at(call, 0, HANDLE_GROUP));
        note_partners(call, window, origins, SYNC_NOTIFY, TAG_POSTED);
        break;
    case EPOCH_START:
        keep_partners(targets, handle_at(call, 0, HANDLE_GROUP));
        note_partners(call, window, targets, SYNC_AWAIT, TAG_POSTED);
        break;
    case EPOCH_COMPLETE:
        note_partners(call, window, targets, SYNC_NOTIFIED, TAG_POSTED);
        note_partners(call, window, targets, SYNC_NOTIFY, TAG_COMPLETED);
        break;
    default:
        if (found_anything(call))
            note_partners(call, window, origins, SYNC_NOTIFIED, TAG_COMPLETED);
    }
}

/* A lock too may be waited for as late as the call that gives it up. */
static void note_passive_epoch(const struct mpi_call *call, struct mpi_group *window)
{
    enum epoch_step step = call->routine->epoch;
    int target = world_rank(window, int_at(call, step == EPOCH_LOCK ? 1 : 0));
    if (target < 0 || !is_noted(call))
        return;
    note_sync(call, SYNC_ACQUIRE, target, sync_object(window->identity, 0), 0);
    if (step == EPOCH_UNLOCK)
        note_sync(call, SYNC_RELEASE, target, sync_object(window->identity, 0), 0);
}

void profrt_mpi_epoch(struct mpi_call *call)
{
    struct mpi_group *window = call_succeeds(call) ? profrt_mpi_window_group(call) : NULL;
    end_call(call);
    if (!window)
        return;
    if (call->routine->epoch == EPOCH_FENCE)
        note_meeting(call, window, SYNC_MEET_ALL);
    else if (call->routine->epoch >= EPOCH_LOCK)
        note_passive_epoch(call, window);
    else
        note_active_epoch(call, window);
}
