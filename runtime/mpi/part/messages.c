/* Point-to-point and one-sided calls, and files. */
#include "runtime/mpi/part/measurers.h"
#include "runtime/record/tracer.h"
#include "runtime/system/clock.h"

void profrt_mpi_record_send(const struct mpi_call *call, const struct pending *send)
{
    tally_size(call, false, send->bytes);
    tally_peer(call, send->peer, false, send->bytes);
    if (UNLIKELY(profrt_tracer) && send->peer >= 0)
        profrt_tracer->sent(call->thread, &(struct prof_message){send->identity, send->bytes,
                                                                 send->peer, send->tag, 0});
}

/* A send that its own call completes has no serial. */
void profrt_mpi_note_send(const struct mpi_call *call, const struct pending *send)
{
    if (send->peer < 0 || !is_noted(call))
        return;
    bool is_held = send->bytes >= (send->maker ?: call->routine)->least_held &&
                   (send->serial || call->routine->request == ABSENT);
    note_sync(call, is_held ? SYNC_HELD_SEND : SYNC_SEND, send->peer,
              sync_object(send->identity, send->tag), is_held ? send->serial : 0);
}

void profrt_mpi_note_post(const struct mpi_call *call, const struct pending *receive)
{
    if (is_noted(call))
        note_sync(call, SYNC_POST, receive->tag < 0 ? -1 : receive->peer,
                  sync_object(receive->identity, receive->tag), receive->serial);
}

/* A trace keeps groups alive; otherwise one may have died while the receive was pending. */
static int source_of(const struct pending *receive, const struct mpi_status *status)
{
    if (!status || receive->peer >= 0)
        return receive->peer;
    return profrt_tracer || receive->group == &profrt_mpi_world ||
                   receive->generation == (uint32_t)profrt_mpi_group_generation
               ? world_rank(receive->group, source_in(status))
               : -1;
}

void profrt_mpi_record_receive(const struct mpi_call *call, const struct pending *receive,
                               const struct mpi_status *status)
{
    /* A negative source is MPI_PROC_NULL, or the empty status of a request that was not active. */
    if (status && source_in(status) < 0)
        return;
    uint64_t bytes = status ? bytes_in(status) : receive->bytes;
    if (LIKELY(status))
        tally_size(call, true, bytes);
    else
        tally_event(call, EVENT_NAMED(EVENT_SIZE_AT_MOST), (double)bytes);
    if (LIKELY(!is_noted(call)))
        return;
    struct prof_message message = {
        .communicator = receive->identity,
        .bytes = bytes,
        .peer = source_of(receive, status),
        .tag = status ? tag_in(status) : receive->tag,
        .order = receive->serial,
    };
    if (message.peer < 0)
        return;
    if (profrt_tracer)
        profrt_tracer->received(call->thread, &message);
    note_sync(call, SYNC_RECEIVE, message.peer, sync_object(message.communicator, message.tag),
              message.order);
}

/* Every message's arguments run: count, type, and at `peer_at` the peer and the tag.
   False for MPI_PROC_NULL. */
static inline bool read_message(const struct mpi_call *call, int type, int peer_at,
                                struct pending *message)
{
    int peer = int_at(call, peer_at);
    if (peer == mpi.no_process)
        return false;
    message->group = group_of(call);
    message->identity = message->group ? message->group->identity : 0;
    message->peer = world_rank(message->group, peer);
    message->tag = int_at(call, peer_at + 1);
    int64_t partitions = call->routine->is_partitioned ? int_at(call, 1) : 1;
    message->bytes =
        bytes_of(call, partitions * count_at(call, type - 1, 0), type_at(call, type, 0));
    return true;
}

/* The handle may be one whose completion was not seen, or is being recorded on another thread. */
static void forget_request(const struct mpi_call *call)
{
    if (call->routine->request != ABSENT && profrt_mpi_any_pending())
        profrt_mpi_forget(request_key(call, 0), 0);
}

__attribute__((flatten)) void profrt_mpi_send(struct mpi_call *call)
{
    const struct mpi_routine *routine = call->routine;
    struct pending send = {.peer = -1};
    if (call_succeeds(call)) {
        forget_request(call);
        bool is_real = read_message(call, routine->type, routine->type + 1, &send);
        if (is_real && routine->request != ABSENT &&
            (routine->is_persistent || send.bytes >= routine->least_held))
            send.serial = remember_request(call, send);
        if (is_real && !routine->is_persistent)
            profrt_mpi_record_send(call, &send);
    }
    end_call(call);
    if (!routine->is_persistent)
        profrt_mpi_note_send(call, &send);
}

static uint64_t message_key(const struct mpi_call *call)
{
    return handle_key(~handle_in(call, call->routine->message, 0, HANDLE_MESSAGE));
}

/* Gives a receive its communicator and, for a trace, its place among the receives. */
static void place_receive(const struct mpi_call *call, struct pending *receive)
{
    const struct mpi_routine *routine = call->routine;
    if (routine->message != ABSENT)
        return;
    receive->group = group_of(call);
    receive->identity = receive->group ? receive->group->identity : 0;
    receive->generation = (uint32_t)profrt_mpi_group_generation;
    if (UNLIKELY(profrt_tracer) && routine->request == ABSENT) {
        receive->key = handle_key(~(mpi_handle)0);
        receive->serial = profrt_mpi_remember(receive);
    }
}

/* False for MPI_PROC_NULL. */
static bool post_receive(const struct mpi_call *call, struct pending *receive)
{
    const struct mpi_routine *routine = call->routine;
    int source_at = routine->communicator - 2;
    bool is_real = routine->is_partitioned || routine->shape == SHAPE_EXCHANGE
                       ? read_message(call, routine->last_type, source_at, receive)
                       : routine->message != ABSENT || int_at(call, source_at) != mpi.no_process;
    if (!is_real) {
        forget_request(call);
        return false;
    }
    if (routine->message == ABSENT) {
        receive->peer = world_rank(receive->group, int_at(call, source_at));
        receive->tag = int_at(call, source_at + 1);
    }
    receive->serial = remember_request(call, *receive);
    return true;
}

/* MPI_Sendrecv from C with no trace, which is common enough to have a short way. */
static void exchange_plainly(struct mpi_call *call)
{
    enum {
        COUNT = 1,
        TYPE,
        PEER,
        TAG,
        COMMUNICATOR = 10,
        STATUS
    };
    mpi_word *words = call->words;
    struct mpi_status spare = {0};
    if ((uintptr_t)words[STATUS] == mpi.no_status)
        words[STATUS] = (mpi_word)&spare;
    call->result = mpi_forward(call->entry, words);
    end_call(call);
    if ((int)call->result != MPI_SUCCESS)
        return;
    struct mpi_group *group = group_with(call, (mpi_handle)words[COMMUNICATOR] & mpi.handle_mask);
    const struct mpi_status *status = pointer_at(call, STATUS);
    uint64_t bytes = 0;
    int peer = world_rank(group, (int)words[PEER]);
    if ((int)words[PEER] != mpi.no_process) {
        bytes = bytes_of(call, (int)words[COUNT], (mpi_handle)words[TYPE] & mpi.handle_mask);
        tally_size(call, false, bytes);
        tally_peer(call, peer, false, bytes);
    }
    if (source_in(status) >= 0)
        tally_size(call, true, bytes_in(status));
    if (LIKELY(!is_noted(call)) || !group)
        return;
    profrt_mpi_note_send(call, &(struct pending){.identity = group->identity,
                                                 .bytes = bytes,
                                                 .peer = peer,
                                                 .tag = (int)words[TAG]});
    if ((peer = world_rank(group, source_in(status))) >= 0)
        note_sync(call, SYNC_RECEIVE, peer, sync_object(group->identity, tag_in(status)), 0);
}

__attribute__((flatten)) void profrt_mpi_receive(struct mpi_call *call)
{
    const struct mpi_routine *routine = call->routine;
    if (routine->is_plain_exchange && !profrt_tracer) {
        exchange_plainly(call);
        return;
    }
    struct pending send = {.peer = -1}, receive = {.peer = -1};
    struct mpi_status status = {0};
    if (routine->status != ABSENT)
        keep_statuses(call, &status);
    if (routine->message != ABSENT && pointer_at(call, routine->message) &&
        profrt_mpi_recall(message_key(call), &receive))
        profrt_mpi_forget(receive.key, 0);
    if (!call_succeeds(call)) {
        end_call(call);
        return;
    }
    if (routine->shape == SHAPE_EXCHANGE &&
        read_message(call, routine->type, routine->type + 1, &send))
        profrt_mpi_record_send(call, &send);
    place_receive(call, &receive);
    bool is_posted = routine->request != ABSENT && post_receive(call, &receive);
    end_call(call);
    profrt_mpi_note_send(call, &send);
    if (is_posted && !routine->is_persistent)
        profrt_mpi_note_post(call, &receive);
    if (routine->status != ABSENT)
        profrt_mpi_record_receive(call, &receive, status_in(call, 0));
}

void profrt_mpi_match(struct mpi_call *call)
{
    if (call_succeeds(call) && found_anything(call)) {
        struct mpi_group *group = group_of(call);
        profrt_mpi_remember(&(struct pending){.key = message_key(call),
                                              .group = group,
                                              .identity = group ? group->identity : 0,
                                              .peer = -1,
                                              .generation = (uint32_t)profrt_mpi_group_generation});
    }
    end_call(call);
}

/* The target's rank, displacement, count and type come last, but an atomic call has no count. */
static void record_access(const struct mpi_call *call)
{
    const struct mpi_routine *routine = call->routine;
    bool is_atomic = routine->type == routine->last_type;
    int target = int_at(call, is_atomic ? routine->type + 1 : routine->last_type - 3);
    if (target == mpi.no_process)
        return;
    uint64_t bytes = bytes_of(call, is_atomic ? 1 : count_at(call, routine->last_type - 1, 0),
                              type_at(call, routine->last_type, 0));
    bool is_fetched = routine->shape == SHAPE_GET ||
                      (routine->operation != ABSENT &&
                       handle_at(call, routine->operation, HANDLE_OPERATION) == mpi.no_operation);
    tally_event(call, routine->size_name, (double)bytes);
    tally_peer(call, world_rank(profrt_mpi_window_group(call), target), is_fetched, bytes);
}

void profrt_mpi_one_sided(struct mpi_call *call)
{
    if (call_succeeds(call)) {
        record_access(call);
        if (call->routine->request != ABSENT)
            remember_request(call, (struct pending){0});
    }
    end_call(call);
}

uint64_t profrt_mpi_record_file(const struct mpi_call *call, enum shape shape,
                                const struct mpi_status *status)
{
    uint64_t bytes = bytes_in(status);
    tally_event(
        call, shape == SHAPE_READ ? EVENT_NAMED(EVENT_FILE_READ) : EVENT_NAMED(EVENT_FILE_WRITTEN),
        (double)bytes);
    return bytes;
}

void profrt_mpi_file(struct mpi_call *call)
{
    const struct mpi_routine *routine = call->routine;
    struct mpi_status status = {0};
    if (routine->status != ABSENT)
        keep_statuses(call, &status);
    bool succeeded = call_succeeds(call);
    if (succeeded && routine->request != ABSENT)
        remember_request(call, (struct pending){0});
    int64_t ticks = end_call(call);
    if (!succeeded || routine->status == ABSENT)
        return;
    uint64_t bytes = profrt_mpi_record_file(call, routine->shape, status_in(call, 0));
    if (bytes && ticks > 0 && !routine->is_split)
        tally_event(call,
                    routine->shape == SHAPE_READ ? EVENT_NAMED(EVENT_FILE_READ_BANDWIDTH)
                                                 : EVENT_NAMED(EVENT_FILE_WRITE_BANDWIDTH),
                    1e3 * (double)bytes / ((double)ticks * profrt_nanoseconds_per_tick()));
}
