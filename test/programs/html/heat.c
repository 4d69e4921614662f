/* Heat on a ring of ranks, with something for each view of the report. The last rank has more
   cells than the others. */
#include <mpi.h>
#include <prof.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CELLS = 1200000,
    STEPS = 12,
    HALO = 512
};

static int rank, ranks, cells;

double *make_field(void)
{
    double *field = malloc((size_t)(cells + 2 * HALO) * sizeof *field);
    for (int i = 0; i < cells + 2 * HALO; i++)
        field[i] = i % 17;
    return field;
}

void exchange_halo(double *field)
{
    int right = (rank + 1) % ranks, left = (rank + ranks - 1) % ranks;
    MPI_Sendrecv(field + cells, HALO, MPI_DOUBLE, right, 0, field, HALO, MPI_DOUBLE, left, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void relax(double *field)
{
    for (int i = HALO; i < HALO + cells; i++)
        field[i] = (field[i - 1] + field[i] + field[i + 1]) / 3;
}

double total_heat(const double *field)
{
    double own = 0, total;
    for (int i = HALO; i < HALO + cells; i++)
        own += field[i];
    MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return total;
}

void advance(double *field)
{
    exchange_halo(field);
    relax(field);
    prof_event("Total heat", total_heat(field));
}

void save(const double *field, const char *name)
{
    FILE *file = fopen(name, "wb");
    fwrite(field, sizeof *field, HALO, file);
    fclose(file);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    cells = CELLS / (ranks + 1) * (rank == ranks - 1 ? 2 : 1);
    double *field = make_field();
    for (int step = 0; step < STEPS; step++) {
        prof_dynamic_phase_start("step");
        advance(field);
        prof_dynamic_phase_stop("step");
    }
    if (rank == 0)
        save(field, "heat.out");
    MPI_Finalize();
    return 0;
}
