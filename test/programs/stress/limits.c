/* limits MODE COUNT */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile long sink;
static sem_t arrived, leave;

static void descend(long depth)
{
    if (depth > 1)
        descend(depth - 1);
    sink++;
}

/* All stay until the last has started, and then leave in turn, so as not to swamp the machine. */
static void *visit(void *unused)
{
    descend(2);
    sem_post(&arrived);
    sem_wait(&leave);
    sem_post(&leave);
    return unused;
}

static void run_threads(long count, long at_once)
{
    pthread_t *threads = calloc((size_t)at_once, sizeof *threads);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 128 * 1024);
    for (; count > 0; count -= at_once) {
        sem_init(&arrived, 0, 0);
        sem_init(&leave, 0, 0);
        for (long i = 0; i < at_once; i++)
            if (pthread_create(&threads[i], &small, visit, NULL))
                exit(77);
        for (long i = 0; i < at_once; i++)
            sem_wait(&arrived);
        sem_post(&leave);
        for (long i = 0; i < at_once; i++)
            pthread_join(threads[i], NULL);
    }
    free(threads);
}

/* Every order of eight routines is a path of its own. */
static void permute(unsigned used);

#define STEP(n)                        \
    static void step##n(unsigned used) \
    {                                  \
        permute(used | 1U << n);       \
        sink++;                        \
    }
STEP(0);
STEP(1);
STEP(2);
STEP(3);
STEP(4);
STEP(5);
STEP(6);
STEP(7);

static void permute(unsigned used)
{
    static void (*const steps[])(unsigned) = {step0, step1, step2, step3,
                                              step4, step5, step6, step7};
    for (int i = 0; i < 8; i++)
        if (!(used >> i & 1))
            steps[i](used);
}

int main(int argc, char **argv)
{
    long count = atol(argv[argc - 1]);
    if (!strcmp(argv[1], "deep"))
        descend(count);
    else if (!strcmp(argv[1], "threads"))
        run_threads(count, 4);
    else if (!strcmp(argv[1], "crowd"))
        run_threads(count, count);
    else
        permute(0);
    puts("done");
    return 0;
}
