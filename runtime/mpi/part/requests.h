/* The requests about which something is still to be recorded, when they start or complete. One
   table serves the process, because a request may complete on another thread than made it. */
#pragma once

#include "runtime/mpi/part/groups.h"

struct pending {
    uint64_t key;    /* 0 for none */
    uint64_t serial; /* counts up; tells a request from a later one with the same handle */
    const struct mpi_routine *maker;
    struct mpi_group *group; /* may have died, unless tracing */
    uint64_t identity;       /* of the communicator */
    uint64_t bytes;          /* if known beforehand */
    int peer, tag;           /* the peer is a rank of MPI_COMM_WORLD, or -1 */
    uint32_t generation;     /* of the groups, when a receive was posted */
    union {
        struct { /* of a collective, whose tag is its number */
            unsigned members : 27;
            enum sync_kind meeting : 5;
        };
        int fortran_handle; /* of a message that Fortran has posted */
    };
};

static inline enum mpi_class class_of(const struct pending *pending)
{
    enum shape shape = pending->key && pending->maker ? pending->maker->shape : SHAPE_SEND;
    return shape >= SHAPE_BARRIER ? MPI_CLASS_COLLECTIVE
           : shape >= SHAPE_READ  ? MPI_CLASS_IO
           : shape >= SHAPE_PUT   ? MPI_CLASS_ONE_SIDED
                                  : MPI_CLASS_POINT_TO_POINT;
}

static inline uint64_t handle_key(mpi_handle handle)
{
    return site_finish_key(handle);
}

static inline mpi_handle request_at(const struct mpi_call *call, int index)
{
    return handle_in(call, call->routine->request, index, HANDLE_REQUEST);
}

static inline uint64_t request_key(const struct mpi_call *call, int index)
{
    return handle_key(request_at(call, index));
}

/* Replaces what the key had, and returns the serial that it gave. */
uint64_t profrt_mpi_remember(const struct pending *pending);

/* For the request that the call has just made. */
static inline uint64_t remember_request(const struct mpi_call *call, struct pending pending)
{
    pending.key = request_key(call, 0);
    pending.maker = call->routine;
    if (is_fortran(call) && call->routine->shape < SHAPE_PUT)
        pending.fortran_handle = int_at(call, call->routine->request);
    return profrt_mpi_remember(&pending);
}

/* Copies the entry; if there is none, sets only `found->key`, to 0. */
bool profrt_mpi_recall(uint64_t key, struct pending *found);

/* The same with no lock, for whoever writes a record meanwhile. The entry may be torn. */
bool profrt_mpi_glimpse(uint64_t key, struct pending *found);

/* By its handle in Fortran, where only the MPI could convert that, and must not be called. */
bool profrt_mpi_glimpse_fortran(int handle, struct pending *found);

/* With a serial other than 0, only if the entry still has it. */
void profrt_mpi_forget(uint64_t key, uint64_t serial);

bool profrt_mpi_any_pending(void);

/* Not for when threads make calls at once. */
bool profrt_mpi_all_pending_are_messages(void);
