/* What is known of an MPI routine in one binding, and how to read the arguments of a call of it. */
#pragma once

#include <mpi.h>

#include "runtime/core/measure.h"
#include "runtime/format/mpi_sections.h"
#include "runtime/mpi/entry.h"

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
    SHAPE_NEW_COMMUNICATOR,

    SHAPE_SEND,
    SHAPE_RECEIVE,
    SHAPE_EXCHANGE,
    SHAPE_MATCH, /* MPI_Mprobe and MPI_Improbe */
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

enum {
    ABSENT = -1
};

struct mpi_routine {
    struct prof_region *region;
    struct prof_region *size_name; /* of a collective's or one-sided call's event */
    const char *parameters;
    enum shape shape;
    enum mpi_binding binding;
    bool is_persistent, is_partitioned, is_among_neighbours;
    bool is_split; /* it ends a transfer that another call began */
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
    prof_frame frame;
    int64_t start;
    mpi_word result;
    MPI_Fint error;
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
    return (is_fortran(call) ? *(MPI_Fint *)pointer_at(call, error) : (int)call->result) ==
           MPI_SUCCESS;
}

/* Stops the call's timer, and returns the ticks that it took. */
static inline int64_t end_call(struct mpi_call *call)
{
    profrt_exit(call->frame);
    return call->thread->last_ticks - call->start;
}

static inline int int_at(const struct mpi_call *call, int at)
{
    return is_fortran(call) ? *(int *)pointer_at(call, at) : (int)call->words[at];
}

/* A count of either width; if the parameter is an array, its element `index`. */
static inline MPI_Count count_at(const struct mpi_call *call, int at, int index)
{
    char parameter = call->routine->parameters[at];
    if (LIKELY(parameter == TAKES_INT))
        return int_at(call, at);
    if (parameter == TAKES_COUNT)
        return is_fortran(call) ? *(MPI_Count *)pointer_at(call, at) : call->words[at];
    return parameter == TAKES_INTS ? ((int *)pointer_at(call, at))[index]
                                   : ((MPI_Count *)pointer_at(call, at))[index];
}

/* A handle in an array, and one passed by value. In Fortran both are integers. */
#define HANDLE_IN(call, at, index, Type, from_fortran)                          \
    (is_fortran(call) ? from_fortran(((MPI_Fint *)pointer_at(call, at))[index]) \
                      : ((Type *)pointer_at(call, at))[index])
#define HANDLE_AT(call, at, Type, from_fortran) \
    (is_fortran(call) ? from_fortran(int_at(call, at)) : (Type)(call)->words[at])

// NOLINTBEGIN(performance-no-int-to-ptr)
static inline MPI_Datatype type_at(const struct mpi_call *call, int at, int index)
{
    return UNLIKELY(call->routine->parameters[at] == TAKES_TYPES)
               ? HANDLE_IN(call, at, index, MPI_Datatype, PMPI_Type_f2c)
               : HANDLE_AT(call, at, MPI_Datatype, PMPI_Type_f2c);
}

static inline MPI_Comm communicator_of(const struct mpi_call *call)
{
    return HANDLE_AT(call, call->routine->communicator, MPI_Comm, PMPI_Comm_f2c);
}

static inline MPI_Win window_of(const struct mpi_call *call)
{
    return HANDLE_AT(call, call->routine->window, MPI_Win, PMPI_Win_f2c);
}

static inline MPI_Op operation_of(const struct mpi_call *call)
{
    return HANDLE_AT(call, call->routine->operation, MPI_Op, PMPI_Op_f2c);
}
// NOLINTEND(performance-no-int-to-ptr)

static inline bool found_anything(const struct mpi_call *call)
{
    return call->routine->flag == ABSENT || *(int *)pointer_at(call, call->routine->flag);
}

bool profrt_mpi_sends_in_place(const struct mpi_call *call);

/* Before the real call: if the program ignores the statuses, has them written to `spare`. */
void profrt_mpi_keep_statuses(struct mpi_call *call, MPI_Status *spare);

/* In MPICH and Open MPI a Fortran status has a C one's bytes, but not its alignment. */
static inline const MPI_Status *status_in(const struct mpi_call *call, int index, MPI_Status *copy)
{
    const void *status =
        (char *)pointer_at(call, call->routine->status) + (size_t)index * sizeof *copy;
    return (uintptr_t)status % _Alignof(MPI_Status) ? memcpy(copy, status, sizeof *copy) : status;
}

static inline uint64_t bytes_in(const MPI_Status *status)
{
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 30100000 && MPICH_NUMVERSION < 50000000
    /* Part of MPICH's ABI, and much quicker than asking. */
    return (uint32_t)status->count_lo | (uint64_t)((uint32_t)status->count_hi_and_cancelled >> 1)
                                            << 32;
#else
    int few = 0;
    PMPI_Get_count(status, MPI_BYTE, &few);
    MPI_Count bytes = few;
    if (UNLIKELY(few == MPI_UNDEFINED))
        PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
#endif
}
