/* Each rank hands 599 small messages and 21 large ones to the rank before it, and the last is late.
   Rank 0 also puts 4,000 bytes into rank 1's window. */
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static char data[100000], window_data[4000];
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (rank == ranks - 1)
        usleep(100000);
    for (int i = 0; i < 620 && rank < ranks - 1; i++)
        MPI_Recv(data, sizeof data, MPI_BYTE, rank + 1, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < 620 && rank > 0; i++)
        MPI_Send(data, i < 599 ? 8 : sizeof data, MPI_BYTE, rank - 1, 7, MPI_COMM_WORLD);
    MPI_Win window;
    MPI_Win_create(window_data, sizeof window_data, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);
    if (rank == 0)
        MPI_Put(data, sizeof window_data, MPI_BYTE, 1, 0, sizeof window_data, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_Finalize();
}
