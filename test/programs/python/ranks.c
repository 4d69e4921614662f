/* The MPI of ranks.py. */
#include <mpi.h>
#include <stddef.h>

int begin(void);
int meet(void);
int end(void);

int begin(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int meet(void)
{
    return MPI_Barrier(MPI_COMM_WORLD);
}

int end(void)
{
    return MPI_Finalize();
}
