/* A parallel region in which each thread has more work than the one before. */
#include <omp.h>

__attribute__((noinline)) void work(long steps)
{
    for (volatile long step = 0; step < steps; step++)
        continue;
}

__attribute__((noinline)) void sweep(void)
{
#pragma omp parallel num_threads(3)
    work(500000L * (1 + omp_get_thread_num()));
}

int main(void)
{
    for (int i = 0; i < 5; i++)
        sweep();
    return 0;
}
