/* A job that hangs in its fifth step: hang KIND CULPRIT. It makes the file "hung" just before. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ROUTINE __attribute__((noinline)) void

static volatile int is_converged, sink;
static int rank, ranks;

ROUTINE iterate_for_ever(void)
{
    while (!is_converged)
        sink++;
}

ROUTINE wait_for_file(void)
{
    while (!is_converged)
        pause();
}

ROUTINE fetch_flag(int source)
{
    MPI_Probe(source, 99, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(&(int){0}, 1, MPI_INT, source, 99, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sink++;
}

ROUTINE exchange(MPI_Comm ring)
{
    int sent = rank, left, right;
    MPI_Request requests[4];
    MPI_Irecv(&left, 1, MPI_INT, (rank + ranks - 1) % ranks, 1, ring, &requests[0]);
    MPI_Irecv(&right, 1, MPI_INT, (rank + 1) % ranks, 2, ring, &requests[1]);
    MPI_Isend(&sent, 1, MPI_INT, (rank + 1) % ranks, 1, ring, &requests[2]);
    MPI_Isend(&sent, 1, MPI_INT, (rank + ranks - 1) % ranks, 2, ring, &requests[3]);
    MPI_Waitall(4, requests, (MPI_Status[4]){0});
    sink++;
}

ROUTINE pass_on(int tag)
{
    if (rank)
        MPI_Recv(&(int){0}, 1, MPI_INT, rank - 1, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank + 1 < ranks)
        MPI_Send(&rank, 1, MPI_INT, rank + 1, 7, MPI_COMM_WORLD);
    sink++;
}

ROUTINE agree(void)
{
    MPI_Allreduce(MPI_IN_PLACE, &(int){0}, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    sink++;
}

ROUTINE agree_by_polling(void)
{
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int is_done = 0; !is_done;)
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Comm ring;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm_dup(MPI_COMM_WORLD, &ring);
    const char *kind = argv[1];
    int culprit = atoi(argv[2]);
    for (int step = 1; step <= 5; step++) {
        int goes_wrong = step == 5 && rank == culprit;
        if (goes_wrong)
            fclose(fopen("hung", "w"));
        if (goes_wrong && (!strcmp(kind, "spin") || !strcmp(kind, "poll")))
            iterate_for_ever();
        if (goes_wrong && !strcmp(kind, "sleep"))
            wait_for_file();
        if (goes_wrong && !strcmp(kind, "receive"))
            fetch_flag((rank + 1) % ranks);
        if (step == 5 && !strcmp(kind, "pair") && (goes_wrong || rank == culprit + 1))
            fetch_flag(2 * culprit + 1 - rank);
        if (step == 5 && !strcmp(kind, "ring"))
            fetch_flag((rank + 1) % ranks);
        if (goes_wrong && !strcmp(kind, "skip"))
            break;
        if (!strcmp(kind, "tag"))
            pass_on(goes_wrong ? 8 : 7);
        else if (!strcmp(kind, "poll"))
            agree_by_polling();
        else if (strcmp(kind, "skip") != 0)
            exchange(ring);
        agree();
    }
    MPI_Finalize();
}
