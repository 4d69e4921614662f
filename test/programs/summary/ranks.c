/* An MPI program with the problem that its argument names, or none. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#include "work.h"

enum {
    VALUES = 4000
};

static double values[VALUES], received[VALUES];

void relax(double seconds)
{
    WORK(seconds);
}

void assemble(void)
{
    WORK(0.1);
}

void save(void)
{
    FILE *out = fopen("values", "w");
    for (double end = now() + 0.4; now() < end; fflush(out))
        fputc('x', out);
    fclose(out);
}

void exchange(int other, int pieces)
{
    static MPI_Request requests[2 * VALUES];
    static MPI_Status statuses[2 * VALUES];
    int size = VALUES / pieces;
    for (int i = 0; i < pieces; i++)
        MPI_Irecv(received + i * size, size, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < pieces; i++)
        MPI_Isend(values + i * size, size, MPI_DOUBLE, other, 0, MPI_COMM_WORLD,
                  &requests[pieces + i]);
    MPI_Waitall(2 * pieces, requests, statuses);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int is_tiny = !strcmp(argv[1], "tiny");
    for (int step = 0; step < 4; step++) {
        if (!strcmp(argv[1], "serial") && rank == 0)
            assemble();
        int is_slow = !strcmp(argv[1], "imbalance") ? rank == 1
                                                    : !strcmp(argv[1], "turns") && rank == step % 2;
        relax(is_slow ? 0.2 : is_tiny ? 0.001 : !strcmp(argv[1], "healthy") ? 0.2 : 0.02);
        exchange(1 - rank, is_tiny ? VALUES : 1);
    }
    if (!strcmp(argv[1], "writes")) { /* rank 0 waits for longer than it then writes */
        relax(0.5 * rank);
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 0)
            save();
    }
    MPI_Finalize();
    return 0;
}
