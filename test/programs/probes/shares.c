/* `heavy` and `light` are inlined, and take 3 parts of the time to 1. `middle` is muted, and now
   and then calls `slow`, which stays timed. */
#include <time.h>

#define STEP x = x * 0.999 + 1 / (x + 2);
#define FOUR STEP STEP STEP STEP

static volatile double sink = 1;

static inline __attribute__((always_inline)) double heavy(double x)
{
    FOUR FOUR FOUR FOUR FOUR FOUR return x;
}

static inline __attribute__((always_inline)) double light(double x)
{
    FOUR FOUR return x;
}

__attribute__((noinline)) static void slow(void)
{
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 100;)
        sink = 1;
}

__attribute__((noinline)) static void middle(int i)
{
    if (i % 2000000 == 1999999)
        slow();
    sink = i;
}

int main(void)
{
    double x = sink;
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC;)
        for (int i = 0; i < 10000; i++)
            x = light(heavy(x));
    for (int i = 0; i < 20000000; i++)
        middle(i);
    sink = x;
}
