/* Spends known shares of its time: 0.3 s in heavy, 0.1 s in light and 0.2 s asleep.
   Prints the wall times of the first two, which are longer on a busy machine. */
#include <stdio.h>
#include <time.h>

static volatile double sink;

static double seconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static inline __attribute__((always_inline)) void inlined_work(void)
{
    for (int i = 0; i < 200000; i++)
        sink = sink * 0.5 + i; /* the hot line */
}

__attribute__((noinline)) void heavy(void)
{
    for (double end = seconds(CLOCK_THREAD_CPUTIME_ID) + 0.3;
         seconds(CLOCK_THREAD_CPUTIME_ID) < end;)
        inlined_work();
}

__attribute__((noinline)) void light(int depth)
{
    if (depth) {
        light(depth - 1);
        sink = 0;
        return;
    }
    for (double end = seconds(CLOCK_THREAD_CPUTIME_ID) + 0.1;
         seconds(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (int i = 0; i < 200000; i++)
            sink = sink * 0.25 + i;
}

__attribute__((noinline)) void nap(void)
{
    nanosleep(&(struct timespec){0, 200000000}, NULL);
    sink = 0;
}

__attribute__((noinline)) void solve(void)
{
    double start = seconds(CLOCK_MONOTONIC);
    heavy();
    double middle = seconds(CLOCK_MONOTONIC);
    light(20);
    printf("%f %f\n", middle - start, seconds(CLOCK_MONOTONIC) - middle);
    nap();
    sink = 0;
}

int main(void)
{
    solve();
    return 0;
}
