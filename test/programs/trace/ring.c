/* Messages of several kinds, then three that the last rank sends late. */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

static void exchange(MPI_Comm ring, int tag)
{
    int rank, size, out[8] = {0}, in[2][8];
    MPI_Comm_rank(ring, &rank);
    MPI_Comm_size(ring, &size);
    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    MPI_Request requests[2];
    MPI_Irecv(in[0], 8, MPI_INT, MPI_ANY_SOURCE, tag, ring, &requests[0]);
    MPI_Isend(out, 8, MPI_INT, next, tag, ring, &requests[1]);
    MPI_Status statuses[2];
    MPI_Waitall(2, requests, statuses);
    MPI_Sendrecv(out, 4, MPI_INT, previous, 9, in[1], 4, MPI_INT, next, 9, ring, MPI_STATUS_IGNORE);
    MPI_Allreduce(out, in[0], 8, MPI_INT, MPI_SUM, ring);
}

static void wait_for_last(int rank, int size)
{
    int value = 0;
    MPI_Bcast(&value, 1, MPI_INT, size - 1, MPI_COMM_WORLD);
    if (rank == size - 1) {
        usleep(200000);
        MPI_Send(&value, 1, MPI_INT, 0, 1, MPI_COMM_WORLD);
    } else if (rank == 0) {
        MPI_Recv(&value, 1, MPI_INT, size - 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    for (int i = 0, rounds = argc > 1 ? atoi(argv[1]) : 10; i < rounds; i++)
        exchange(i % 2 ? reversed : MPI_COMM_WORLD, i % 3);
    for (int i = 0; i < 3; i++)
        wait_for_last(rank, size);
    MPI_Finalize();
    return 0;
}
