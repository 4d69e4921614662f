#include "runtime/gpu/launches.h"

#include <pthread.h>

enum {
    SET_BITS = 14,
    WAYS = 16
};

/* A new launch takes the place of its set's oldest. */
static struct launch_set {
    uint32_t correlations[WAYS];
    const struct gpu_origin *origins[WAYS];
    unsigned added;
} sets[1 << SET_BITS];

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* Fibonacci hashing spreads evenly spaced numbers evenly. */
static struct launch_set *set_of(uint32_t correlation)
{
    return &sets[correlation * 0x9E3779B97F4A7C15U >> (64 - SET_BITS)];
}

static const struct gpu_origin **place_of(struct launch_set *set, uint32_t correlation)
{
    for (unsigned way = 0; way < WAYS; way++)
        if (set->correlations[way] == correlation && set->origins[way])
            return &set->origins[way];
    return NULL;
}

void gpu_note_launch(uint32_t correlation, const struct gpu_origin *origin)
{
    struct launch_set *set = set_of(correlation);
    pthread_mutex_lock(&mutex);
    const struct gpu_origin **place = place_of(set, correlation);
    if (!place) {
        unsigned way = set->added++ % WAYS;
        set->correlations[way] = correlation;
        place = &set->origins[way];
    }
    *place = origin;
    pthread_mutex_unlock(&mutex);
}

const struct gpu_origin *gpu_find_launch(uint32_t correlation)
{
    pthread_mutex_lock(&mutex);
    const struct gpu_origin **place = place_of(set_of(correlation), correlation);
    const struct gpu_origin *origin = place ? *place : NULL;
    pthread_mutex_unlock(&mutex);
    return origin;
}

void gpu_launches_forked(void)
{
    pthread_mutex_init(&mutex, NULL);
}
