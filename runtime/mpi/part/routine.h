/* What is known of an MPI routine in one binding, and how to read the arguments of a call of it. */
#pragma once

#include <string.h>

#include "runtime/core/measure.h"
#include "runtime/format/mpi_sections.h"
#include "runtime/mpi/part/library.h"
#include "runtime/syncs/syncs.h"

/* How a routine's arguments say what it moves. */
enum shape {
    SHAPE_PLAIN, /* it is only timed */
    SHAPE_INIT,
    SHAPE_FINALIZE,
    SHAPE_OPEN_SESSION,
    SHAPE_CLOSE_SESSION,
    SHAPE_SET_HANDLER,
    SHAPE_ERROR, /* inside MPI, as is the next */
    SHAPE_FATAL_ERROR,
    SHAPE_ABORT,
    SHAPE_SET_UP, /* it makes a communicator, a window or a file */
    SHAPE_EPOCH,

    SHAPE_SEND,
    SHAPE_RECEIVE,
    SHAPE_EXCHANGE,
    SHAPE_MATCH, /* MPI_Mprobe and MPI_Improbe */
    SHAPE_PROBE, /* MPI_Probe alone, for the message that it awaits */
    SHAPE_START,
    SHAPE_CANCEL,
    SHAPE_FREE_REQUEST,
    SHAPE_COMPLETE_ALL,
    SHAPE_COMPLETE_ANY,
    SHAPE_COMPLETE_SOME,

    SHAPE_PUT,
    SHAPE_GET,
    SHAPE_READ,
    SHAPE_WRITE,

    SHAPE_BARRIER, /* the first collective */
    SHAPE_BROADCAST,
    SHAPE_REDUCE,
    SHAPE_ALL_REDUCE,
    SHAPE_REDUCE_SCATTER,
    SHAPE_GATHER,
    SHAPE_SCATTER,
    SHAPE_ALL_GATHER,
    SHAPE_ALL_TO_ALL,
};

enum epoch_step {
    EPOCH_FENCE,
    EPOCH_POST,
    EPOCH_START,
    EPOCH_COMPLETE,
    EPOCH_WAIT,
    EPOCH_TEST,
    EPOCH_LOCK, /* the first that is passive */
    EPOCH_FLUSH,
    EPOCH_FLUSH_LOCAL,
    EPOCH_UNLOCK,
};

enum {
    ABSENT = -1
};

struct mpi_routine {
    struct prof_region *region;
    struct prof_region *size_name; /* of a collective's or one-sided call's event */
    const char *parameters;
    enum shape shape;
    enum mpi_binding binding;
    bool is_persistent, is_partitioned, is_among_neighbours, is_plain_exchange;
    bool is_split;          /* it ends a transfer that another call began */
    bool needs_all_members; /* of its communicator, as most collectives do */
    uint64_t least_held;    /* bytes from which a send may wait for its receive */
    enum epoch_step epoch;
    /* What it calls the first request of an array; ABSENT until that has been tried out. */
    atomic_int *first_index;
    /* Positions among the arguments, or ABSENT. `flag` says whether the call found anything. */
    int type, last_type, communicator, window, request, status, message, operation, flag, error;
};

/* NULL when memory has run out. */
struct mpi_routine *profrt_mpi_describe(const struct mpi_symbol *symbol);

/* A call that is being measured. */
struct mpi_call {
    const struct mpi_entry *entry;
    const struct mpi_routine *routine;
    mpi_word *words;
    struct prof_thread *thread;
    struct prof_node *node;
    struct mpi_tallies *tallies;
    struct sync_log *log;
    const struct call_site *site; /* once it has ended */
    prof_frame frame;
    int64_t start;
    mpi_word result;
    int error;
};

static inline bool is_fortran(const struct mpi_call *call)
{
    return call->routine->binding != BINDING_C;
}

static inline void *pointer_at(const struct mpi_call *call, int at)
{
    return (void *)call->words[at]; // NOLINT(performance-no-int-to-ptr)
}

/* Makes the real call. Its arguments are looked at only if it succeeds: MPI has then checked them,
   and asking about them cannot raise an error that the program would not have had. */
static inline bool call_succeeds(struct mpi_call *call)
{
    int error = call->routine->error;
    if (is_fortran(call) && !call->words[error])
        call->words[error] = (mpi_word)&call->error;
    call->result = mpi_forward(call->entry, call->words);
    return !(is_fortran(call) ? *(int *)pointer_at(call, error) : (int)call->result);
}

/* Stops the call's timer, and returns the ticks that it took. */
static inline int64_t end_call(struct mpi_call *call)
{
    profrt_exit(call->frame);
    int64_t ticks = call->thread->last_ticks - call->start;
    call->site = count_at_site(call->log, call->node, pointer_at(call, CALLER_WORD), ticks);
    return ticks;
}

/* For a call that has ended, and that has a sync to note. */
static inline bool is_noted(const struct mpi_call *call)
{
    return syncs_are_due(call->log, call->thread->last_ticks);
}

static inline void note_sync(const struct mpi_call *call, enum sync_kind kind, int peer,
                             uint32_t object, uint64_t number)
{
    profrt_note_sync(call->log, call->site, call->start, (struct sync){kind, peer, object, number});
}

static inline int int_at(const struct mpi_call *call, int at)
{
    return is_fortran(call) ? *(int *)pointer_at(call, at) : (int)call->words[at];
}

/* A count of either width; if the parameter is an array, its element `index`. */
static inline int64_t count_at(const struct mpi_call *call, int at, int index)
{
    char parameter = call->routine->parameters[at];
    if (LIKELY(parameter == TAKES_INT))
        return int_at(call, at);
    if (parameter == TAKES_COUNT)
        return is_fortran(call) ? *(int64_t *)pointer_at(call, at) : call->words[at];
    return parameter == TAKES_INTS ? ((int *)pointer_at(call, at))[index]
                                   : ((int64_t *)pointer_at(call, at))[index];
}

static inline mpi_handle from_fortran(enum handle_kind kind, int handle)
{
    return mpi.from_fortran[kind] ? mpi.from_fortran[kind](handle) : (uint32_t)handle;
}

/* A handle that is passed by value. In Fortran, handles are integers. */
static inline mpi_handle handle_at(const struct mpi_call *call, int at, enum handle_kind kind)
{
    return is_fortran(call) ? from_fortran(kind, int_at(call, at))
                            : (mpi_handle)call->words[at] & mpi.handle_mask;
}

/* One in an array. */
static inline mpi_handle handle_in(const struct mpi_call *call, int at, int index,
                                   enum handle_kind kind)
{
    const void *array = pointer_at(call, at);
    return is_fortran(call)                ? from_fortran(kind, ((const int *)array)[index])
           : mpi.handle_mask == UINT32_MAX ? ((const uint32_t *)array)[index]
                                           : ((const mpi_handle *)array)[index];
}

static inline mpi_handle type_at(const struct mpi_call *call, int at, int index)
{
    return UNLIKELY(call->routine->parameters[at] == TAKES_TYPES)
               ? handle_in(call, at, index, HANDLE_TYPE)
               : handle_at(call, at, HANDLE_TYPE);
}

static inline mpi_handle communicator_of(const struct mpi_call *call)
{
    return handle_at(call, call->routine->communicator, HANDLE_COMMUNICATOR);
}

static inline bool found_anything(const struct mpi_call *call)
{
    return call->routine->flag == ABSENT || *(int *)pointer_at(call, call->routine->flag);
}

bool profrt_mpi_sends_in_place(const struct mpi_call *call);

/* Before the real call: if the program ignores the statuses, has them written to `spare`. */
static inline void keep_statuses(struct mpi_call *call, struct mpi_status *spare)
{
    const void *given = pointer_at(call, call->routine->status);
    if (is_fortran(call) ? profrt_mpi_is_fortran_constant(given, FORTRAN_NO_STATUS)
                         : (uintptr_t)given == mpi.no_status)
        call->words[call->routine->status] = (mpi_word)spare;
}

/* In MPICH and Open MPI a Fortran status has a C one's bytes. */
static inline const struct mpi_status *status_in(const struct mpi_call *call, int index)
{
    return (const void *)((char *)pointer_at(call, call->routine->status) +
                          (size_t)index * mpi.status_size);
}
