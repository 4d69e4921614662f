/* Routines whose times are known. Each mode prints what it measured itself, for comparison, so a
   busy machine changes both sides alike. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define UNPROBED __attribute__((no_instrument_function))

static volatile unsigned sink;
static jmp_buf landing;

UNPROBED static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

#define MEASURED(call)                \
    do {                              \
        double start = now();         \
        call;                         \
        printf("%f ", now() - start); \
    } while (0)

/* One copy of the loop for all callers, so that equal steps take equal times. */
UNPROBED __attribute__((noinline)) static void spin(long steps)
{
    unsigned state = sink;
    for (long i = 0; i < steps; i++)
        state = state * state + 12345;
    sink = state;
}

static void heavy(long steps)
{
    spin(3 * steps);
}
static void light(long steps)
{
    spin(steps);
}
static void nap(int milliseconds)
{
    usleep(1000 * (unsigned)milliseconds);
}

static void sometimes_slow(int milliseconds)
{
    if (milliseconds)
        usleep(1000 * (unsigned)milliseconds);
    sink++;
}

static void pong(int depth);

static void ping(int depth)
{
    nap(20);
    if (depth)
        pong(depth);
}

static void pong(int depth)
{
    ping(depth - 1);
}

static void leap(void)
{
    nap(50);
    longjmp(landing, 1);
}

static void climb(void)
{
    leap();
}
static void quit(void)
{
    nap(50);
    exit(3);
}

int main(int argc, char **argv)
{
    const char *mode = argv[argc - 1];
    if (!strcmp(mode, "timed")) {
        MEASURED(nap(200));
        MEASURED(heavy(30000000));
        MEASURED(light(30000000));
    } else if (!strcmp(mode, "hot")) {
        for (int i = 0; i < 6000000; i++) {
            heavy(150);
            light(150);
        }
    } else if (!strcmp(mode, "turns-slow")) {
        for (int i = 0; i < 1000000; i++)
            sometimes_slow(0);
        MEASURED(for (int i = 0; i < 10; i++) sometimes_slow(50));
        MEASURED(usleep(200000));
    } else if (!strcmp(mode, "recursion")) {
        MEASURED(ping(4));
    } else if (!strcmp(mode, "jump")) {
        if (!setjmp(landing))
            climb();
        MEASURED(usleep(100000));
        light(1);
        quit();
    }
    return 0;
}
