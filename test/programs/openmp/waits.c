/* Each of POSIX's ways to block, for 200 ms; then cancellation and errors, which must be as usual.
 */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, guard = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t semaphore;
static _Atomic int step;
static int is_ready;

static void hold_for(int awaited)
{
    while (step < awaited)
        usleep(1000);
    usleep(200000);
}

static void *blocked(void *result)
{
    step++;
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    step++;
    pthread_rwlock_rdlock(&rwlock);
    pthread_mutex_lock(&guard);
    step++;
    while (!is_ready)
        pthread_cond_wait(&condition, &guard);
    pthread_mutex_unlock(&guard);
    step++;
    sem_wait(&semaphore);
    step++;
    pthread_barrier_wait(&barrier);
    hold_for(0);
    return result;
}

static void clean_up(void *unused)
{
    (void)unused;
    puts("cleaned up");
    pthread_mutex_unlock(&guard);
}

static void *cancelled(void *result)
{
    pthread_mutex_lock(&guard);
    pthread_cleanup_push(clean_up, NULL);
    while (is_ready)
        pthread_cond_wait(&condition, &guard);
    pthread_cleanup_pop(0);
    return result;
}

static void *abandon(void *lock)
{
    pthread_mutex_lock(lock);
    return NULL;
}

static void free_locks(void)
{
    for (int i = 0; i < 1000; i++) {
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
    }
}

static void misuse(void)
{
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, cancelled, NULL);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_t strict;
    pthread_mutex_init(&strict, &kind);
    pthread_create(&thread, NULL, abandon, &strict);
    pthread_join(thread, NULL);
    int first = pthread_mutex_lock(&strict), second = pthread_mutex_lock(&strict);
    errno = 0;
    int late = sem_timedwait(&semaphore, &(struct timespec){0});
    printf("%d %d %d %d\n", result == PTHREAD_CANCELED, first == EOWNERDEAD, second == EDEADLK,
           late == -1 && errno == ETIMEDOUT);
}

int main(void)
{
    pthread_t thread;
    sem_init(&semaphore, 0, 0);
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_mutex_lock(&mutex);
    pthread_rwlock_wrlock(&rwlock);
    pthread_create(&thread, NULL, blocked, NULL);
    hold_for(1);
    pthread_mutex_unlock(&mutex);
    hold_for(2);
    pthread_rwlock_unlock(&rwlock);
    hold_for(3);
    pthread_mutex_lock(&guard);
    is_ready = 1;
    pthread_mutex_unlock(&guard);
    pthread_cond_signal(&condition);
    hold_for(4);
    sem_post(&semaphore);
    hold_for(5);
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
    free_locks();
    misuse();
    return 0;
}
