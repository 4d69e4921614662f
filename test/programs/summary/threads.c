/* An OpenMP program with the problem that its argument names, or none. */
#include <omp.h>
#include <string.h>

#include "work.h"

void prepare(void)
{
    WORK(0.4);
}

void tally(void)
{
    for (int round = 0; round < 10; round++) {
#pragma omp critical
        WORK(0.02);
    }
}

void sweep(double seconds)
{
    WORK(seconds);
}

void solve(const char *problem)
{
#pragma omp parallel num_threads(2)
    {
        if (!strcmp(problem, "lock"))
            tally();
        if (!strcmp(problem, "single")) {
#pragma omp single
            prepare();
        }
        int is_slow =
            !strcmp(problem, "imbalance") ? omp_get_thread_num() : !strcmp(problem, "healthy");
        sweep(is_slow ? 0.5 : 0.05);
    }
}

int main(int argc, char **argv)
{
    if (!strcmp(argv[argc - 1], "serial"))
        prepare();
    solve(argv[argc - 1]);
    return 0;
}
