/* Starting, cancelling and completing requests. */
#include "runtime/mpi/part/measurers.h"
#include "runtime/mpi/part/state.h"
#include "runtime/mpi/part/untracked.h"

enum {
    FEW_REQUESTS = 32
};

static atomic_bool any_cancelled;

static int request_count(const struct mpi_call *call)
{
    return call->routine->request ? int_at(call, 0) : 1;
}

static void start_collective(const struct mpi_call *call, struct pending *pending)
{
    if (pending->peer >= 0)
        tally_event(call, pending->maker->size_name, (double)pending->bytes);
    pending->tag = (int)((unsigned)pending->tag + 1);
    profrt_mpi_remember(pending);
}

static void note_starts(const struct mpi_call *call, int count)
{
    for (int i = 0; i < count && is_noted(call); i++) {
        struct pending pending;
        if (!profrt_mpi_recall(request_key(call, i), &pending))
            continue;
        if (pending.maker->shape == SHAPE_SEND)
            profrt_mpi_note_send(call, &pending);
        else if (pending.maker->shape == SHAPE_RECEIVE)
            profrt_mpi_note_post(call, &pending);
        else
            profrt_mpi_note_arrival(call, &pending);
    }
}

void profrt_mpi_start(struct mpi_call *call)
{
    int count = call_succeeds(call) ? request_count(call) : 0;
    for (int i = 0; i < count; i++) {
        struct pending pending;
        if (!profrt_mpi_recall(request_key(call, i), &pending))
            continue;
        if (pending.maker->shape == SHAPE_SEND)
            profrt_mpi_record_send(call, &pending);
        else if (pending.maker->shape == SHAPE_RECEIVE)
            profrt_mpi_remember(&pending); /* for its place among the receives */
        else
            start_collective(call, &pending);
    }
    end_call(call);
    note_starts(call, count);
}

void profrt_mpi_drop(struct mpi_call *call)
{
    if (call->routine->shape == SHAPE_CANCEL)
        any_cancelled = true;
    else if (pointer_at(call, 0))
        profrt_mpi_forget(request_key(call, 0), 0);
    call_succeeds(call);
    end_call(call);
}

/* Some releases of MPICH leave the status of MPI_Isendrecv empty. */
static bool describes(const struct mpi_status *status, const struct pending *receive)
{
    return source_in(status) >= 0 && bytes_in(status) <= receive->bytes &&
           (bytes_in(status) || !receive->bytes);
}

static void record_completion(const struct mpi_call *call, const struct pending *pending,
                              int status_index)
{
    if (!pending->key)
        return;
    const struct mpi_routine *maker = pending->maker;
    if (!maker->is_persistent)
        profrt_mpi_forget(pending->key, pending->serial);
    const struct mpi_status *status = status_in(call, status_index);
    if (maker->shape == SHAPE_READ || maker->shape == SHAPE_WRITE)
        profrt_mpi_record_file(call, maker->shape, status);
    else if (maker->shape == SHAPE_EXCHANGE)
        profrt_mpi_record_receive(call, pending, describes(status, pending) ? status : NULL);
    else if (maker->shape == SHAPE_RECEIVE && !(any_cancelled && profrt_mpi_was_cancelled(status)))
        profrt_mpi_record_receive(call, pending, status);
    else if (maker->shape >= SHAPE_BARRIER && is_noted(call))
        note_sync(call, pending->meeting, 0, sync_object(pending->identity, 0),
                  (uint32_t)pending->tag);
    else if (maker->shape <= SHAPE_RECEIVE && is_noted(call))
        note_sync(call, SYNC_COMPLETE, -1, 0, pending->serial);
}

static int indices_at(const struct mpi_call *call)
{
    return call->routine->shape == SHAPE_COMPLETE_ANY ? 2 : 3;
}

/* Fortran counts from 1, but mpi_f08 in some releases of MPICH counts from 0. */
static int try_first_index(const struct mpi_call *call)
{
    mpi_handle request = 0;
    mpi.Irecv(NULL, 0, mpi.byte, mpi.no_process, 0, mpi.self, &request);
    int in_fortran = mpi.abi == ABI_MPICH ? (int)request : mpi.Request_c2f(request);
    _Alignas(void *) int values[MOST_WORDS][sizeof(struct mpi_status)] = {{1}, {in_fortran}};
    mpi_word words[MOST_WORDS];
    for (int i = 0; i < MOST_WORDS; i++)
        words[i] = (mpi_word)values[i];
    mpi_forward(call->entry, words);
    return values[indices_at(call)][0] != 0;
}

/* Completion wipes the handles, so either they are copied first, or what is known of them is. */
struct awaited {
    int count;
    bool is_recalled;
    union {
        struct pending *pendings;
        mpi_handle *handles; /* which take less room */
    };
};

static struct pending awaited_at(const struct awaited *awaited, int index)
{
    if (awaited->is_recalled)
        return awaited->pendings[index];
    struct pending pending;
    profrt_mpi_recall(handle_key(awaited->handles[index]), &pending);
    return pending;
}

static void record_completions(const struct mpi_call *call, const struct awaited *awaited)
{
    enum shape shape = call->routine->shape;
    int completed = !found_anything(call)         ? 0
                    : shape == SHAPE_COMPLETE_ALL ? awaited->count
                    : shape == SHAPE_COMPLETE_ANY ? 1
                                                  : *(int *)pointer_at(call, 2);
    const int *indices = shape == SHAPE_COMPLETE_ALL ? NULL : pointer_at(call, indices_at(call));
    for (int i = 0; i < completed; i++) {
        int index = indices ? indices[i] - *call->routine->first_index : i;
        if (index >= 0 && index < awaited->count) {
            struct pending pending = awaited_at(awaited, index);
            record_completion(call, &pending, i);
        }
    }
}

static void complete(struct mpi_call *call, int count, struct pending *pendings,
                     struct mpi_status *spare)
{
    /* A poll of many requests completes few. But another thread could be given a handle again
       before it is looked up, and a mixture of classes is seen only by looking at each. */
    struct awaited awaited = {.count = count, .pendings = pendings};
    awaited.is_recalled =
        count == 1 || profrt_mpi_job.has_concurrent_calls || !profrt_mpi_all_pending_are_messages();
    const struct mpi_routine *routine = call->routine;
    bool any_known = !awaited.is_recalled, all_alike = true;
    for (int i = 0; awaited.is_recalled && i < count; i++) {
        any_known |= profrt_mpi_recall(request_key(call, i), &pendings[i]);
        all_alike &= class_of(&pendings[i]) == class_of(pendings);
    }
    /* Open MPI cannot turn a Fortran handle into a C one once it has completed. */
    for (int i = 0; !awaited.is_recalled && i < count; i++)
        awaited.handles[i] = request_at(call, i);
    if (routine->shape != SHAPE_COMPLETE_ALL && UNLIKELY(*routine->first_index == ABSENT))
        *routine->first_index = try_first_index(call);
    if (any_known)
        keep_statuses(call, spare);

    bool succeeded = call_succeeds(call);
    int64_t ticks = end_call(call);
    if (all_alike && !profrt_pauses.active)
        call->tallies
            ->completions[awaited.is_recalled ? class_of(pendings) : MPI_CLASS_POINT_TO_POINT] +=
            ticks;
    if (succeeded && any_known)
        record_completions(call, &awaited);
}

void profrt_mpi_complete(struct mpi_call *call)
{
    struct pending pendings[FEW_REQUESTS];
    struct mpi_status statuses[FEW_REQUESTS];
    int count = profrt_mpi_any_pending() && pointer_at(call, call->routine->request)
                    ? request_count(call)
                    : 0;
    struct pending *many = count > FEW_REQUESTS
                               ? untracked_malloc((size_t)count * (sizeof *many + sizeof *statuses))
                               : NULL;
    if (many) {
        complete(call, count, many, (struct mpi_status *)(many + count));
        untracked_free(many);
    } else if (count > 0 && count <= FEW_REQUESTS) {
        complete(call, count, pendings, statuses);
    } else {
        call_succeeds(call);
        end_call(call);
    }
}
