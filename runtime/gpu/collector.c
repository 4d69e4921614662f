#include "runtime/gpu/collector.h"

#include <pthread.h>

#include "runtime/system/clock.h"
#include "runtime/system/system.h"

#define PATIENCE (2 * SECOND)

static void (*_Atomic collect_records)(bool is_final);
static atomic_uint asked, done;
static atomic_bool wants_all;

static void *serve(void *unused)
{
    for (unsigned served = 0;; profrt_wake(&done, 1)) {
        while (asked == served)
            profrt_wait_while(&asked, served, FOR_EVER);
        served = asked;
        collect_records(wants_all);
        done = served;
    }
    return unused;
}

void gpu_start_collector(void (*collect)(bool is_final))
{
    pthread_t thread;
    uint64_t signals = profrt_block_signals();
    if (!pthread_create(&thread, NULL, serve, NULL) && !pthread_detach(thread))
        collect_records = collect;
    profrt_restore_signals(signals);
}

bool gpu_collect(bool is_final)
{
    if (!collect_records)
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
