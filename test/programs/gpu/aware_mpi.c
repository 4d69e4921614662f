/* A reduction whose operation calls CUDA, as a CUDA-aware MPI does. */
#include <mpi.h>

#include "mock.h"

static void on_device(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    mock_copy('h', 100, 10);
}

int main(int argc, char **argv)
{
    MPI_Op operation;
    MPI_Init(&argc, &argv);
    mock_synchronise();
    MPI_Op_create(on_device, 1, &operation);
    MPI_Reduce_local(&argc, &(int){0}, 1, MPI_INT, operation);
    return MPI_Finalize();
}
