/* calls one|five|threads CALLS: prints the CPU nanoseconds that a call of an empty routine takes.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#if defined(WITH_GPTL)
#include <gptl.h>
#define BODY(name)                   \
    static __thread int handle;      \
    GPTLstart_handle(name, &handle); \
    GPTLstop_handle(name, &handle);
#elif defined(WITH_TAU)
#include <TAU.h>
#define BODY(name)                                \
    TAU_PROFILE_TIMER(timer, name, "", TAU_USER); \
    TAU_PROFILE_START(timer);                     \
    TAU_PROFILE_STOP(timer);
#else
#define BODY(name) __asm__ volatile("");
#endif

#define CALLEE(name)                                 \
    __attribute__((noinline)) static void name(void) \
    {                                                \
        BODY(#name)                                  \
    }
CALLEE(first)
CALLEE(second)
CALLEE(third)
CALLEE(fourth)
CALLEE(fifth)

static long calls;
static int in_turn;

static double cpu_nanoseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void *make_calls(void *cost)
{
    double start = cpu_nanoseconds();
    for (long i = in_turn ? 0 : calls; i > 0; i--)
        first();
    for (long i = in_turn ? calls / 5 : 0; i > 0; i--) {
        first();
        second();
        third();
        fourth();
        fifth();
    }
    *(double *)cost = (cpu_nanoseconds() - start) / (double)calls;
    return NULL;
}

int main(int argc, char **argv)
{
#if defined(WITH_GPTL)
    GPTLsetutr(GPTLnanotime);
    GPTLinitialize();
#elif defined(WITH_TAU)
    TAU_PROFILE_SET_NODE(0);
#endif
    calls = atol(argv[argc - 1]);
    in_turn = !strcmp(argv[1], "five");
    int two_threads = !strcmp(argv[1], "threads");
    double costs[2] = {0, 0};
    pthread_t other = 0;
    if (two_threads)
        pthread_create(&other, NULL, make_calls, &costs[1]);
    make_calls(&costs[0]);
    if (two_threads)
        pthread_join(other, NULL);
    printf("%f\n", costs[0] > costs[1] ? costs[0] : costs[1]);
    return 0;
}
