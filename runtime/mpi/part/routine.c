#include "runtime/mpi/part/routine.h"

#include <fnmatch.h>

#include "runtime/format/scan.h"
#include "runtime/system/text.h"

/* Patterns for the name in lower case, without MPI_, the I of a non-blocking call, _init and _c. */
static const struct {
    const char *pattern;
    enum shape shape;
    const char *size_for;
} shapes[] = {
    {"init", SHAPE_INIT, NULL},
    {"init_thread", SHAPE_INIT, NULL},
    {"finalize", SHAPE_FINALIZE, NULL},
    {"session", SHAPE_OPEN_SESSION, NULL},
    {"session_finalize", SHAPE_CLOSE_SESSION, NULL},
    {"comm_set_errhandler", SHAPE_SET_HANDLER, NULL},
    {"win_set_errhandler", SHAPE_SET_HANDLER, NULL},
    {"errhandler_set", SHAPE_SET_HANDLER, NULL},
    {"error", SHAPE_ERROR, NULL},
    {"fatal_error", SHAPE_FATAL_ERROR, NULL},
    {"abort", SHAPE_ABORT, NULL},
    {"win_create", SHAPE_SET_UP, NULL},
    {"win_create_dynamic", SHAPE_SET_UP, NULL},
    {"win_allocate*", SHAPE_SET_UP, NULL},
    {"file_open", SHAPE_SET_UP, NULL},
    {"send", SHAPE_SEND, NULL},
    {"[bsrp]send", SHAPE_SEND, NULL},
    {"recv", SHAPE_RECEIVE, NULL},
    {"[mp]recv", SHAPE_RECEIVE, NULL},
    {"sendrecv*", SHAPE_EXCHANGE, NULL},
    {"mprobe", SHAPE_MATCH, NULL},
    {"start*", SHAPE_START, NULL},
    {"cancel", SHAPE_CANCEL, NULL},
    {"request_free", SHAPE_FREE_REQUEST, NULL},
    {"wait", SHAPE_COMPLETE_ALL, NULL},
    {"test", SHAPE_COMPLETE_ALL, NULL},
    {"[wt]??tall", SHAPE_COMPLETE_ALL, NULL},
    {"[wt]??tany", SHAPE_COMPLETE_ANY, NULL},
    {"[wt]??tsome", SHAPE_COMPLETE_SOME, NULL},
    {"put", SHAPE_PUT, "put"},
    {"rput", SHAPE_PUT, "put"},
    {"get", SHAPE_GET, "get"},
    {"rget", SHAPE_GET, "get"},
    {"*accumulate", SHAPE_PUT, "accumulate"},
    {"fetch_and_op", SHAPE_PUT, "accumulate"},
    {"compare_and_swap", SHAPE_PUT, "accumulate"},
    {"file_*_begin", SHAPE_PLAIN, NULL},
    {"file_*read*", SHAPE_READ, NULL},
    {"file_*write*", SHAPE_WRITE, NULL},
    {"barrier", SHAPE_BARRIER, NULL},
    {"bcast", SHAPE_BROADCAST, "broadcast"},
    {"reduce", SHAPE_REDUCE, "reduce"},
    {"allreduce", SHAPE_ALL_REDUCE, "all-reduce"},
    {"*scan", SHAPE_ALL_REDUCE, "scan"},
    {"reduce_scatter*", SHAPE_REDUCE_SCATTER, "reduce-scatter"},
    {"gather*", SHAPE_GATHER, "gather"},
    {"scatter*", SHAPE_SCATTER, "scatter"},
    {"*allgather*", SHAPE_ALL_GATHER, "all-gather"},
    {"*alltoall*", SHAPE_ALL_TO_ALL, "all-to-all"},
};

static const char *const epoch_steps[] = {
    [EPOCH_FENCE] = "Win_fence",
    [EPOCH_POST] = "Win_post",
    [EPOCH_START] = "Win_start",
    [EPOCH_COMPLETE] = "Win_complete",
    [EPOCH_WAIT] = "Win_wait",
    [EPOCH_TEST] = "Win_test",
    [EPOCH_LOCK] = "Win_lock",
    [EPOCH_FLUSH] = "Win_flush",
    [EPOCH_FLUSH_LOCAL] = "Win_flush_local",
    [EPOCH_UNLOCK] = "Win_unlock",
};

enum {
    LEAST_RENDEZVOUS = 4096 /* bytes; MPIs send less than this without asking the receiver */
};

static bool matches(const char *pattern, const char *name)
{
    return !fnmatch(pattern, name, FNM_CASEFOLD);
}

static int position_of(const char *parameters, const char *found)
{
    return found ? (int)(found - parameters) : ABSENT;
}

static void find_positions(struct mpi_routine *routine, const char *stem)
{
    const char *all = routine->parameters;
    routine->type = position_of(all, strpbrk(all, (char[]){TAKES_TYPE, TAKES_TYPES, '\0'}));
    routine->last_type =
        routine->type == ABSENT ? ABSENT : position_of(all, strrchr(all, all[routine->type]));
    routine->communicator = position_of(all, strchr(all, TAKES_COMMUNICATOR));
    routine->window = position_of(all, strchr(all, TAKES_WINDOW));
    routine->request = position_of(all, strchr(all, TAKES_REQUESTS));
    routine->status = position_of(all, strchr(all, TAKES_STATUSES));
    routine->message = position_of(all, strchr(all, TAKES_MESSAGE));
    routine->operation = position_of(all, strchr(all, TAKES_OPERATION));
    routine->error = (int)strlen(all);
    routine->flag = matches("win_test", stem)                              ? 1
                    : matches("improbe", stem)                             ? routine->message - 1
                    : matches("test*", stem) && !matches("testsome", stem) ? routine->status - 1
                                                                           : ABSENT;
}

static void find_shape(struct mpi_routine *routine, const char *stem)
{
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        if (!matches(shapes[i].pattern, stem) &&
            !(*stem == 'I' && matches(shapes[i].pattern, stem + 1)))
            continue;
        routine->shape = shapes[i].shape;
        if (shapes[i].size_for) {
            char name[64];
            profrt_format(name, sizeof name, EVENT_SIZE_FOR "%s", shapes[i].size_for);
            routine->size_name = profrt_named_region(KIND_EVENT, name);
        }
        return;
    }
    for (enum epoch_step step = 0; step <= EPOCH_UNLOCK; step++) {
        if (!strcmp(epoch_steps[step], stem)) {
            routine->shape = SHAPE_EPOCH;
            routine->epoch = step;
        }
    }
    if (matches("probe", stem))
        routine->shape = SHAPE_PROBE;
    /* A communicator that a non-blocking call makes cannot be asked about yet. */
    if (strchr(routine->parameters, GIVES_COMMUNICATOR) && strlen(routine->parameters) > 1 &&
        routine->request == ABSENT)
        routine->shape = SHAPE_SET_UP;
}

struct mpi_routine *profrt_mpi_describe(const struct mpi_symbol *symbol)
{
    struct mpi_routine *routine = profrt_allocate(sizeof *routine);
    if (!routine || !(routine->first_index = profrt_allocate(sizeof *routine->first_index)))
        return NULL;
    char stem[64];
    profrt_format(stem, sizeof stem, "%s", symbol->name + strlen("MPI_"));
    scan_cut_suffix(stem, "_c");
    routine->region = profrt_named_region(KIND_MPI, symbol->name);
    routine->parameters = symbol->parameters;
    routine->binding = symbol->binding;
    routine->is_persistent = scan_cut_suffix(stem, "_init");
    routine->is_partitioned = matches("psend", stem) || matches("precv", stem);
    routine->is_among_neighbours = matches("*neighbor_*", stem);
    routine->is_plain_exchange = !strcmp(symbol->symbol, "MPI_Sendrecv");
    routine->is_split = matches("*_end", stem);
    routine->least_held = matches("*ssend", stem)                              ? 0
                          : matches("*bsend", stem) || routine->is_partitioned ? UINT64_MAX
                                                                               : LEAST_RENDEZVOUS;
    find_positions(routine, stem);
    find_shape(routine, stem);
    routine->needs_all_members = routine->communicator != ABSENT && !routine->is_among_neighbours &&
                                 !matches("*scan", stem) && !matches("*alltoall[vw]", stem) &&
                                 !matches("*_group", stem);
    if (mpi.abi == ABI_UNKNOWN)
        routine->shape = SHAPE_PLAIN;
    if (routine->binding == BINDING_C)
        return routine;
    *routine->first_index = strstr(symbol->symbol, "_f08") ? ABSENT : 1;
    if (routine->shape > SHAPE_ABORT && !profrt_mpi_can_read_fortran())
        routine->shape = SHAPE_PLAIN;
    return routine;
}

bool profrt_mpi_sends_in_place(const struct mpi_call *call)
{
    const void *buffer = pointer_at(call, 0);
    if (!is_fortran(call))
        return (uintptr_t)buffer == mpi.in_place;
    if (call->routine->binding == BINDING_DESCRIPTORS)
        buffer = *(void *const *)buffer;
    return profrt_mpi_is_fortran_constant(buffer, FORTRAN_IN_PLACE);
}
