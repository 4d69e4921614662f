/* Passes 20 bytes twice round a ring that is made from a session. */
#include <mpi.h>

#ifdef MPI_SESSION_NULL
static void pass_on(MPI_Comm ring)
{
    int rank, ranks, numbers[5] = {0};
    MPI_Comm_rank(ring, &rank);
    MPI_Comm_size(ring, &ranks);
    MPI_Sendrecv_replace(numbers, 5, MPI_INT, (rank + 1) % ranks, 0, MPI_ANY_SOURCE, 0, ring,
                         MPI_STATUS_IGNORE);
}

int main(void)
{
    MPI_Session session;
    MPI_Group all;
    MPI_Comm ring;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &all);
    MPI_Comm_create_from_group(all, "ring", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &ring);
    pass_on(ring);
#ifdef WITH_WORLD
    MPI_Init(0, 0);
    MPI_Finalize();
#endif
    pass_on(ring);
    MPI_Comm_free(&ring);
    MPI_Group_free(&all);
    return MPI_Session_finalize(&session);
}
#endif
