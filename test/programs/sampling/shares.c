/* Spends known shares of its time: 0.3 s in heavy, 0.1 s in light and 0.2 s asleep. */
#include <time.h>

static volatile double sink, scale = 1; /* 5 with an argument */

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static inline __attribute__((always_inline)) void inlined_work(void)
{
    for (int i = 0; i < 200000; i++)
        sink = sink * 0.5 + i; /* the hot line */
}

__attribute__((noinline)) void heavy(void)
{
    for (double end = cpu_seconds() + 0.3 * scale; cpu_seconds() < end;)
        inlined_work();
}

__attribute__((noinline)) void light(int depth)
{
    if (depth) {
        light(depth - 1);
        sink = 0;
        return;
    }
    for (double end = cpu_seconds() + 0.1 * scale; cpu_seconds() < end;)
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
    heavy();
    light(20);
    nap();
    sink = 0;
}

int main(int count, char **arguments)
{
    scale = count > 1 && arguments[1] ? 5 : 1;
    solve();
    return 0;
}
