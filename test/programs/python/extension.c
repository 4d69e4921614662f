/* For Python's ctypes: it computes, and calls back. */
#include <time.h>

void drive(void (*callback)(void), double seconds);

__attribute__((noinline)) static void kernel(double seconds)
{
    for (clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC); clock() < end;)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}

void drive(void (*callback)(void), double seconds)
{
    callback();
    kernel(seconds);
}
