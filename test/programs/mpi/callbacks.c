/* Calls MPI from callbacks that have no probes, and exchanges less than its buffers hold. */
#include <mpi.h>
#include <stddef.h>

static int sizes;

static void on_error(MPI_Comm *comm, int *code, ...)
{
    int size;
    MPI_Comm_size(*comm, &size);
    sizes += size + *code;
}

/* Its last call is a jump. */
static int on_delete(MPI_Comm comm, int key, void *inner, void *extra)
{
    (void)comm, (void)key, (void)extra;
    MPI_Comm_free(inner);
    return MPI_Barrier(MPI_COMM_SELF);
}

int main(int argc, char **argv)
{
    static MPI_Comm outer, inner;
    MPI_Errhandler handler;
    int key;
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &outer);
    MPI_Comm_dup(MPI_COMM_WORLD, &inner);
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(outer, handler);
    for (int i = 0; i < 3; i++)
        MPI_Comm_call_errhandler(outer, MPI_ERR_OTHER);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
    MPI_Comm_set_attr(outer, key, &inner);
    MPI_Comm_free(&outer);
#if MPI_VERSION >= 4
    char sent[3] = "", got[100];
    MPI_Request request;
    MPI_Isendrecv(sent, 3, MPI_CHAR, 0, 0, got, 100, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
#endif
    MPI_Finalize();
    return !sizes;
}
