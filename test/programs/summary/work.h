/* Work that lasts a set time, so that a busy machine does not change its proportions. */
#include <time.h>

static inline __attribute__((always_inline)) double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

#define WORK(seconds)                                  \
    for (double end = now() + (seconds); now() < end;) \
        for (volatile int i = 0; i < 2000; i++)
