/* A league of teams on the host. The argument is their number. */
#include <stdio.h>
#include <stdlib.h>

static int leaves;

__attribute__((noinline)) static void leaf(void)
{
    for (volatile int i = 0; i < 20000; i++)
        continue;
    __atomic_add_fetch(&leaves, 1, __ATOMIC_RELAXED);
}

__attribute__((noinline)) static void league(int size)
{
#pragma omp teams num_teams(size) thread_limit(2)
    {
        leaf();
#pragma omp parallel num_threads(2)
#pragma omp single
        for (int i = 0; i < 5; i++)
#pragma omp task
            leaf();
    }
}

__attribute__((noinline)) static void afterwards(void)
{
    for (volatile int i = 0; i < 20000; i++)
        continue;
}

int main(int argc, char **argv)
{
    for (int i = 0; i < 3; i++)
        league(argc > 1 ? atoi(argv[1]) : 1);
    afterwards();
    printf("%d\n", leaves);
}
