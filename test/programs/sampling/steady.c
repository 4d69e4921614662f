/* A fixed amount of work, twenty calls deep, for the benchmark. It times itself, and prints by what
   factor the whole took longer than its stretches that nothing interrupted. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    STRETCHES = 20000
};

static volatile double sink;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

__attribute__((noinline)) static void work(int depth)
{
    double value = sink;
    if (depth)
        work(depth - 1);
    for (int i = 0; !depth && i < 8000; i++)
        value = value / 3 + 1;
    sink = value;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void)
{
    static double times[STRETCHES];
    double last = now();
    for (int i = 0; i < STRETCHES; i++) {
        work(20);
        times[i] = now() - last;
        last += times[i];
    }
    qsort(times, STRETCHES, sizeof *times, by_value);
    printf("%f\n", (double)clock() / CLOCKS_PER_SEC / (times[STRETCHES / 2] * STRETCHES));
    return 0;
}
