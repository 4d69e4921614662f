/* A library that starts threads which never get work, as MPI's and OpenCL's do. */
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;

static void *await_work(void *none)
{
    pthread_mutex_lock(&lock);
    while (!pthread_cond_wait(&has_work, &lock))
        continue;
    return none;
}

__attribute__((constructor)) static void start_helpers(void)
{
    for (int i = 0; i < 7; i++)
        pthread_create(&(pthread_t){0}, NULL, await_work, NULL);
}
