/* Prints the nanoseconds that measuring adds to each small call, on one rank that talks to itself.
   The same calls under their PMPI_ names are the baseline. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    ROUNDS = 200,
    REPEATS = 1000
};

static MPI_Comm comm;
static double sent, got;

#define KINDS(prefix)                                                                 \
    static int prefix##blocking(void)                                                 \
    {                                                                                 \
        prefix##Bsend(&sent, 1, MPI_DOUBLE, 0, 0, comm);                              \
        prefix##Recv(&got, 1, MPI_DOUBLE, 0, 0, comm, MPI_STATUS_IGNORE);             \
        return 2;                                                                     \
    }                                                                                 \
    static int prefix##nonblocking(void)                                              \
    {                                                                                 \
        MPI_Request requests[2];                                                      \
        prefix##Irecv(&got, 1, MPI_DOUBLE, MPI_ANY_SOURCE, 0, comm, requests);        \
        prefix##Isend(&sent, 1, MPI_DOUBLE, 0, 0, comm, requests + 1);                \
        prefix##Waitall(2, requests, MPI_STATUSES_IGNORE);                            \
        return 3;                                                                     \
    }                                                                                 \
    static int prefix##exchange(void)                                                 \
    {                                                                                 \
        prefix##Sendrecv(&sent, 1, MPI_DOUBLE, 0, 0, &got, 1, MPI_DOUBLE, 0, 0, comm, \
                         MPI_STATUS_IGNORE);                                          \
        return 1;                                                                     \
    }                                                                                 \
    static int prefix##collective(void)                                               \
    {                                                                                 \
        prefix##Allreduce(&sent, &got, 1, MPI_DOUBLE, MPI_SUM, comm);                 \
        return 1;                                                                     \
    }                                                                                 \
    static int prefix##query(void)                                                    \
    {                                                                                 \
        prefix##Comm_rank(comm, &(int){0});                                           \
        return 1;                                                                     \
    }

KINDS(MPI_)
KINDS(PMPI_)

static void keep_least(double *least, int (*kind)(void))
{
    struct timespec start, end;
    int calls = 0;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < REPEATS; i++)
        calls += kind();
    clock_gettime(CLOCK_MONOTONIC, &end);
    double each =
        (1e9 * (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec)) / calls;
    *least = each < *least ? each : *least;
}

int main(int argc, char **argv)
{
    static char buffer[1 << 16];
    static const struct {
        const char *name;
        int (*measured)(void), (*bare)(void);
    } kinds[] = {
        {"blocking", MPI_blocking, PMPI_blocking},
        {"nonblocking", MPI_nonblocking, PMPI_nonblocking},
        {"exchange", MPI_exchange, PMPI_exchange},
        {"collective", MPI_collective, PMPI_collective},
        {"query", MPI_query, PMPI_query},
    };
    MPI_Init(&argc, &argv);
    MPI_Buffer_attach(buffer, sizeof buffer);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        double measured = 1e9, bare = 1e9;
        if (argc > 1 && strcmp(argv[1], kinds[i].name) != 0)
            continue;
        for (int round = 0; round < ROUNDS; round++) {
            keep_least(&measured, kinds[i].measured);
            keep_least(&bare, kinds[i].bare);
        }
        printf("%.1f %s\n", measured - bare, kinds[i].name);
    }
    MPI_Finalize();
    return 0;
}
