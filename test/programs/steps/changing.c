/* Works in one routine until the file "next" appears, and in another until "lock" does. Then its
   two threads wait for each other's lock. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define ROUTINE __attribute__((noinline)) void

static volatile long sink;
static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static pthread_barrier_t both_hold;

ROUTINE assemble(void)
{
    for (int i = 0; i < 1000000; i++)
        sink++;
}

ROUTINE solve(void)
{
    for (int i = 0; i < 1000000; i++)
        sink--;
}

ROUTINE take_both(int first)
{
    pthread_mutex_lock(&locks[first]);
    pthread_barrier_wait(&both_hold);
    pthread_mutex_lock(&locks[!first]);
    sink++;
}

static void *help(void *unused)
{
    take_both(1);
    return unused;
}

int main(void)
{
    while (access("next", F_OK))
        assemble();
    while (access("lock", F_OK))
        solve();
    pthread_t helper;
    pthread_barrier_init(&both_hold, NULL, 2);
    pthread_create(&helper, NULL, help, NULL);
    take_both(0);
}
