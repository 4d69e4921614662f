/* A time-step loop with something planted in it: steps KIND [STEPS [WORK]]. It may be built with
   -DWITH_MPI, and then only the last rank has what is planted. */
#include <stdlib.h>
#include <string.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#define ROUTINE __attribute__((noinline)) void

static volatile double sink;

#define SPIN(trips)                             \
    for (long trip = 0; trip < (trips); trip++) \
    sink = sink * 0.5 + 1

ROUTINE fill(long work)
{
    SPIN(work);
}

ROUTINE set_edges(long work)
{
    SPIN(work);
}

ROUTINE choose_interval(long work)
{
    SPIN(work);
}

ROUTINE stage(long work)
{
    SPIN(work);
}

ROUTINE advance(long work)
{
    for (int i = 0; i < 3; i++)
        stage(work / 3);
}

ROUTINE search(long work)
{
    SPIN(work);
}

ROUTINE checkpoint(long work)
{
    SPIN(work);
}

ROUTINE write_result(long work)
{
    SPIN(work);
}

int main(int argc, char **argv)
{
    const char *kind = argc > 1 ? argv[1] : "";
    long steps = argc > 2 ? atol(argv[2]) : 1000, work = argc > 3 ? atol(argv[3]) : 30000;
#ifdef WITH_MPI
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int exchanges = strcmp(kind, "halo") ? 0 : 2;
    kind = rank == ranks - 1 ? kind : "";
    for (int i = 0; i < 2 * exchanges; i++)
        MPI_Allreduce(MPI_IN_PLACE, &(int){0}, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
#endif
    for (int field = 0; field < 8; field++)
        fill(work);
    set_edges(work / 10);
    for (long step = 1; step <= steps; step++) {
        choose_interval(work / 10);
#ifdef WITH_MPI
        MPI_Allreduce(MPI_IN_PLACE, &(int){0}, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        for (int i = 0; i < exchanges; i++) {
            MPI_Request request;
            MPI_Irecv(&(int){0}, 0, MPI_INT, ranks - 1 - rank, 0, MPI_COMM_WORLD, &request);
            MPI_Send(&rank, 0, MPI_INT, ranks - 1 - rank, 0, MPI_COMM_WORLD);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            set_edges(work);
        }
#endif
        advance(!strcmp(kind, "spike") && step == steps / 2 + 37 ? 600 * work : work);
        set_edges(work / 10);
        search(!strcmp(kind, "drift") ? 8 * work * step / steps : work / 10);
        if (!strcmp(kind, "output") && step % 100 == 0)
            checkpoint(300 * work);
    }
    write_result(100 * work);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
}
