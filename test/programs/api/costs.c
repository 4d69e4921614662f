/* Prints the least CPU time, in nanoseconds, of one round of the work that its argument names. */
#include <fcntl.h>
#include <prof.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    ROUNDS = 200000,
    LIVE_BLOCKS = 50000
};

static const char *work;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

#define WORK(name, ...)                    \
    if (!strcmp(work, name))               \
        for (int i = 0; i < ROUNDS; i++) { \
            __VA_ARGS__;                   \
        }

static void *measure(void *result)
{
    prof_handle timer = prof_timer_create("handle"), event = prof_event_create("handle");
    void *volatile *blocks = calloc(LIVE_BLOCKS, sizeof *blocks);
    int sink = open("/dev/null", O_WRONLY);
    double least = 1e99;
    for (int try = 0; try < 10; try++) {
        double start = now();
        WORK("handle", prof_timer_start(timer); prof_timer_stop(timer))
        WORK("named", prof_start("exchange halo"); prof_stop("exchange halo"))
        WORK("dynamic", prof_dynamic_phase_start("step"); prof_dynamic_phase_stop("step"))
        WORK("event", prof_event("message size", i))
        WORK("event-handle", prof_event_record(event, i))
        WORK("event-context", prof_context_event("message size", i))
        WORK("heap", free(*blocks = malloc(64)))
        WORK("heap-mixed", unsigned at = i * 7919U % LIVE_BLOCKS; free(blocks[at]);
             blocks[at] = malloc(16 + i * 40503U % 500))
        WORK("write", if (write(sink, "x", 1) != 1) abort())
        double time = (now() - start) / ROUNDS;
        least = time < least ? time : least;
    }
    *(double *)result = least;
    return NULL;
}

/* A second argument adds a second thread. */
int main(int argc, char **argv)
{
    double mine, others = 0;
    pthread_t other;
    work = argv[1];
    if (argc > 2)
        pthread_create(&other, NULL, measure, &others);
    measure(&mine);
    if (argc > 2)
        pthread_join(other, NULL);
    printf("%g\n", mine > others ? mine : others);
}
