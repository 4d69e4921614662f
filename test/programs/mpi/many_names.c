/* Each rank has 60,000 timers of its own, whose names outgrow the job's shared table. */
#include <mpi.h>
#include <prof.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 60000; i++) {
        char name[100];
        snprintf(name, sizeof name, "%040d name %d of rank %d", 0, i, rank);
        prof_start(name);
        prof_stop(name);
    }
    MPI_Finalize();
    return 0;
}
