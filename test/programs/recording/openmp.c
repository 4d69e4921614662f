/* OpenMP's axes, through libgomp. */
#include <omp.h>
#include <prof.h>

#include "axes.h"

/* What gcc makes of a parallel construct. */
void GOMP_parallel(routine *body, void *data, unsigned threads, unsigned flags);

static volatile long sink;

static void constructs(long count)
{
    for (long i = 0; i < count; i++)
        GOMP_parallel(empty_routine(i), NULL, 2, 0);
}

static void team_of(int size)
{
#pragma omp parallel num_threads(size)
    sink = 1;
}

static void regions(long count)
{
    while (count--)
        team_of(2);
}

static void threads(long count)
{
    for (int i = 0; i < 5; i++)
        team_of((int)count + 1);
}

static void tasks(long count)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    while (count--) {
#pragma omp task
        sink = 1;
    }
}

static void locks(long count)
{
    omp_lock_t *all = calloc((size_t)count + 1, sizeof *all);
    for (long i = 0; i < count; i++)
        omp_init_lock(&all[i]);
#pragma omp parallel num_threads(2)
    for (long i = 0; i < count; i++) {
        omp_set_lock(&all[i]);
        omp_unset_lock(&all[i]);
    }
    free(all);
}

static void critical_in_recursion(long depth)
{
    for (long i = 0; i < depth; i++) {
        prof_start("level");
#pragma omp critical
        sink = i;
    }
    while (depth--)
        prof_stop("level");
}

int main(int argc, char **argv)
{
    static const struct axis axes[] = {AXIS(constructs),
                                       AXIS(regions),
                                       AXIS(threads),
                                       AXIS(tasks),
                                       AXIS(locks),
                                       AXIS(critical_in_recursion),
                                       {0}};
    return run_axis(axes, argc, argv);
}
