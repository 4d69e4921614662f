#include "runtime/gpu/collector.h"

#include <pthread.h>

#include "runtime/system/clock.h"
#include "runtime/system/system.h"

#define PATIENCE (2 * SECOND)

enum {
    MOST_COLLECTORS = 2
};

static gpu_collector *_Atomic collectors[MOST_COLLECTORS];
static atomic_uint collector_count;
static atomic_bool is_serving;
static atomic_uint asked, done;
static atomic_bool wants_all;

static void *serve(void *unused)
{
    for (unsigned served = 0;; profrt_wake(&done, 1)) {
        while (asked == served)
            profrt_wait_while(&asked, served, FOR_EVER);
        served = asked;
        for (int i = 0; i < MOST_COLLECTORS; i++)
            if (collectors[i])
                collectors[i](wants_all);
        done = served;
    }
    return unused;
}

void gpu_add_collector(gpu_collector *collect)
{
    unsigned position = collector_count++;
    collectors[position] = collect;
    if (position)
        return;
    pthread_t thread;
    uint64_t signals = profrt_block_signals();
    is_serving = !pthread_create(&thread, NULL, serve, NULL) && !pthread_detach(thread);
    profrt_restore_signals(signals);
}

void gpu_collectors_forked(void)
{
    is_serving = false;
}

bool gpu_collect(bool is_final)
{
    if (!is_serving)
        return true;
    wants_all = is_final;
    unsigned request = ++asked;
    profrt_wake(&asked, 1);
    int64_t deadline = profrt_nanoseconds(CLOCK_MONOTONIC) + PATIENCE;
    for (unsigned seen; (seen = done) != request;) {
        int64_t left = deadline - profrt_nanoseconds(CLOCK_MONOTONIC);
        if (left <= 0)
            return false;
        profrt_wait_while(&done, seen, left);
    }
    return true;
}
