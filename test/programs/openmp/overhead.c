/* overhead WHAT: prints the nanoseconds that one such construct takes, with next to no work. */
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    ROUNDS = 500
};

static volatile int sink;

static void *nothing(void *result)
{
    return result;
}

static void repeat(const char *what)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    omp_lock_t lock;
    omp_init_lock(&lock);
    if (!strcmp(what, "region")) {
        for (int i = 0; i < ROUNDS; i++) {
#pragma omp parallel
            __asm__ volatile("");
        }
    } else if (!strcmp(what, "barrier")) {
#pragma omp parallel
        for (int i = 0; i < ROUNDS; i++) {
#pragma omp barrier
        }
    } else if (!strcmp(what, "task")) {
#pragma omp parallel num_threads(1)
        for (int i = 0; i < ROUNDS; i++) {
#pragma omp task
            sink = i;
        }
    } else if (!strcmp(what, "critical")) {
        for (int i = 0; i < ROUNDS; i++) {
#pragma omp critical
            sink = i;
        }
    } else if (!strcmp(what, "lock")) {
        for (int i = 0; i < ROUNDS; i++) {
            omp_set_lock(&lock);
            omp_unset_lock(&lock);
        }
    } else {
        for (int i = 0; i < ROUNDS; i++) {
            pthread_mutex_lock(&mutex);
            pthread_mutex_unlock(&mutex);
        }
    }
}

int main(int argc, char **argv)
{
    /* The C library's locks are cheaper until there has been a second thread. */
    pthread_t thread;
    pthread_create(&thread, NULL, nothing, NULL);
    pthread_join(thread, NULL);
    /* The best of many short batches, since a team that loses a core stalls. */
    double least = 1e9, start = omp_get_wtime();
    for (double first = start, end; start < first + 0.1; start = end) {
        repeat(argv[argc - 1]);
        end = omp_get_wtime();
        least = end - start < least ? end - start : least;
    }
    printf("%.2f\n", least * 1e9 / ROUNDS);
    return 0;
}
