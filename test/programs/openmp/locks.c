/* Prints the answers of the rarer kinds of lock. */
#include <pthread.h>
#include <stdio.h>
#include <threads.h>

static pthread_mutex_t robust;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;

static void *die_holding_locks(void *unused)
{
    pthread_mutex_lock(&robust);
    pthread_rwlock_wrlock(&rwlock);
    return unused;
}

int main(void)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&robust, &attributes);
    const struct timespec past = {1, 0}, invalid = {1, -1};
    printf("%d\n", pthread_rwlock_timedrdlock(&rwlock, &invalid));

    pthread_t other;
    pthread_create(&other, NULL, die_holding_locks, NULL);
    pthread_join(other, NULL);
    printf("%d\n", pthread_mutex_lock(&robust));
    pthread_mutex_unlock(&robust);
    for (int i = 0; i < 3; i++)
        printf("%d\n", pthread_mutex_lock(&robust));
    printf("%d\n", pthread_rwlock_timedwrlock(&rwlock, &past));

    mtx_t mutex;
    cnd_t condition;
    if (mtx_init(&mutex, mtx_timed) || cnd_init(&condition))
        return 1;
    printf("%d\n", mtx_lock(&mutex));
    printf("%d\n", mtx_timedlock(&mutex, &past));
    printf("%d\n", cnd_timedwait(&condition, &mutex, &past));
}
