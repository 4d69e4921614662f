/* MPI's axes. Each rank talks to itself, so that none spins while it waits for another. */
#include <mpi.h>
#include <prof.h>

#include "axes.h"

#define ARRAY(type, name, count) type *name = calloc((size_t)(count) + 1, sizeof *name)

static char sent[64], received[64];

static void exchange(MPI_Comm communicator, MPI_Datatype type, int tag)
{
    int self;
    MPI_Comm_rank(communicator, &self);
    MPI_Sendrecv(sent, 1, type, self, tag, received, 1, type, self, tag, communicator,
                 MPI_STATUS_IGNORE);
}

static MPI_Request *completed_receives(long count)
{
    ARRAY(MPI_Request, requests, count);
    for (long i = 0; i < count; i++) {
        MPI_Irecv(received, 1, MPI_CHAR, 0, 0, MPI_COMM_SELF, &requests[i]);
        MPI_Send(sent, 1, MPI_CHAR, 0, 0, MPI_COMM_SELF);
    }
    return requests;
}

static void requests(long count)
{
    MPI_Waitall((int)count, completed_receives(count), MPI_STATUSES_IGNORE);
}

/* The number of calls is fixed, since MPI itself looks through the array in each. */
static void requests_of_waitany(long count)
{
    MPI_Request *all = completed_receives(count);
    for (int i = 0, index; i < 1000; i++)
        MPI_Waitany((int)count, all, &index, MPI_STATUS_IGNORE);
    MPI_Waitall((int)count, all, MPI_STATUSES_IGNORE);
}

static void communicators(long count)
{
    ARRAY(MPI_Comm, all, count);
    for (long i = 0; i < count; i++)
        MPI_Comm_dup(MPI_COMM_SELF, &all[i]);
    for (long i = 0; i < 20 * count; i++)
        exchange(all[i % count], MPI_CHAR, 0);
    for (long i = 0; i < count; i++)
        MPI_Comm_free(&all[i]);
}

static void datatypes(long count)
{
    ARRAY(MPI_Datatype, all, count);
    for (long i = 0; i < count; i++) {
        MPI_Type_contiguous(1 + (int)(i % 64), MPI_CHAR, &all[i]);
        MPI_Type_commit(&all[i]);
        exchange(MPI_COMM_SELF, all[i], 0);
    }
    for (long i = 0; i < count; i++)
        MPI_Type_free(&all[i]);
}

static void tags(long count)
{
    for (long i = 0; i < count; i++)
        exchange(MPI_COMM_SELF, MPI_CHAR, (int)i);
}

static void windows(long count)
{
    ARRAY(MPI_Win, all, count);
    for (long i = 0; i < count; i++) {
        MPI_Win_create(received, sizeof received, 1, MPI_INFO_NULL, MPI_COMM_SELF, &all[i]);
        MPI_Win_lock_all(0, all[i]);
    }
    for (long i = 0; i < 20 * count; i++)
        MPI_Put(sent, 1, MPI_CHAR, 0, 0, 1, MPI_CHAR, all[i % count]);
    while (count--) {
        MPI_Win_unlock_all(all[count]);
        MPI_Win_free(&all[count]);
    }
}

static void callers(long count)
{
    for (long i = 0; i < count; i++) {
        prof_start(named("caller", i));
        MPI_Bcast(sent, 1, MPI_CHAR, 0, MPI_COMM_SELF);
        prof_stop(named("caller", i));
    }
}

int main(int argc, char **argv)
{
    static const struct axis axes[] = {AXIS(requests),      AXIS(requests_of_waitany),
                                       AXIS(communicators), AXIS(datatypes),
                                       AXIS(tags),          AXIS(windows),
                                       AXIS(callers),       {0}};
    MPI_Init(&argc, &argv);
    int status = run_axis(axes, argc, argv);
    MPI_Finalize();
    return status;
}
