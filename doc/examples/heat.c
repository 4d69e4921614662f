/* Heat spreads through a plate, whose rows are shared among the ranks. A reaction in the plate's
   top quarter costs more than the diffusion does.

   heat blocks: each rank has one block of rows.   heat strips: ranks take thin strips in turn. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum {
    ROWS = 256,
    COLUMNS = 256,
    STEPS = 150,
    STRIP = 8
};

static double plate[ROWS + 2][COLUMNS + 2], next[ROWS + 2][COLUMNS + 2];
static int rank, ranks, rows_per_strip;

static int owner(int row)
{
    return (row - 1) / rows_per_strip % ranks;
}

static void exchange_edges(void)
{
    MPI_Request requests[2 * ROWS];
    int count = 0;
    for (int row = 1; row < ROWS; row++) {
        int above = owner(row), below = owner(row + 1);
        if (above == below || (rank != above && rank != below))
            continue;
        int peer = rank == above ? below : above, own = rank == above ? row : row + 1;
        MPI_Irecv(plate[2 * row + 1 - own], COLUMNS + 2, MPI_DOUBLE, peer, row, MPI_COMM_WORLD,
                  &requests[count++]);
        MPI_Isend(plate[own], COLUMNS + 2, MPI_DOUBLE, peer, row, MPI_COMM_WORLD,
                  &requests[count++]);
    }
    for (int i = 0; i < count; i++)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
}

static void diffuse(int row)
{
    for (int column = 1; column <= COLUMNS; column++)
        next[row][column] = (plate[row - 1][column] + plate[row + 1][column] +
                             plate[row][column - 1] + plate[row][column + 1]) /
                            4;
}

static void react(int row)
{
    for (int column = 1; column <= COLUMNS; column++)
        for (int substep = 0; substep < 20; substep++)
            next[row][column] += 1e-3 * exp(-1 / (1 + next[row][column]));
}

static double step(void)
{
    exchange_edges();
    for (int row = 1; row <= ROWS; row++) {
        if (owner(row) != rank)
            continue;
        diffuse(row);
        if (row <= ROWS / 4)
            react(row);
    }
    double hottest = 0;
    for (int row = 1; row <= ROWS; row++) {
        for (int column = 1; owner(row) == rank && column <= COLUMNS; column++)
            hottest = fmax(hottest, plate[row][column] = next[row][column]);
    }
    MPI_Allreduce(MPI_IN_PLACE, &hottest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return hottest;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    rows_per_strip = !strcmp(argv[argc - 1], "strips") ? STRIP : (ROWS + ranks - 1) / ranks;
    double hottest = 0;
    for (int i = 0; i < STEPS; i++)
        hottest = step();
    if (rank == 0)
        printf("the hottest point is at %.6f\n", hottest);
    MPI_Finalize();
    return 0;
}
