/* Four threads allocate 1,000 blocks each, and each frees its neighbour's, but for one. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

static void *volatile blocks[4][1000];
static pthread_barrier_t barrier;

static void produce(uintptr_t self)
{
    for (int i = 0; i < 1000; i++)
        blocks[self][i] = malloc(1000);
}

static void consume(uintptr_t other)
{
    for (int i = 1; i < 1000; i++)
        free(blocks[other][i]);
}

static void *work(void *self)
{
    produce((uintptr_t)self);
    pthread_barrier_wait(&barrier);
    consume(((uintptr_t)self + 1) % 4);
    return NULL;
}

int main(void)
{
    pthread_t threads[4];
    pthread_barrier_init(&barrier, NULL, 4);
    for (uintptr_t i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, work, (void *)i);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}
