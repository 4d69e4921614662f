/* A library with a region in its constructor, and another for its host to call. */
#include <omp.h>

int count_team(void);

int count_team(void)
{
    int sum = 0;
#pragma omp parallel num_threads(3)
    {
#pragma omp critical
        sum += omp_get_thread_num() + 1;
#pragma omp barrier
    }
    return sum;
}

__attribute__((constructor)) static void warm_up(void)
{
    count_team();
}
