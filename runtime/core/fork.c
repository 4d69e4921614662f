#include "runtime/core/fork.h"

#include <pthread.h>

#include "runtime/core/thread.h"
#include "runtime/core/throttle.h"
#include "runtime/core/watcher.h"
#include "runtime/output/ending.h"
#include "runtime/output/storage.h"
#include "runtime/record/identity.h"
#include "runtime/record/parts.h"
#include "runtime/system/tools.h"

void profrt_start_child(void)
{
    profrt_identify_process();
    profrt_process.forked = true;
    profrt_ending_forked();
    profrt_storage_forked();
    profrt_watcher_forked();
    profrt_begin_work();
    profrt_unlock();
    profrt_threads_forked();
    FOR_EACH_PART (part, forked)
        part->forked();
    /* A child that only goes on to exec never gets a watcher. */
    profrt_process.needs_attention = true;
    if (profrt_this_thread && profrt_this_thread->review_mask)
        profrt_this_thread->review_mask = 0;
    profrt_end_work();
}

void profrt_attend_to_process(void)
{
    profrt_begin_work();
    if (atomic_exchange(&profrt_process.needs_attention, false)) {
        profrt_watcher_start();
        profrt_throttle_start_thread(profrt_this_thread);
    }
    profrt_end_work();
}

static __thread bool has_stopped_watcher;

/* A sanitizer in the child would look for the parent's watcher. */
static void before_fork(void)
{
    profrt_begin_work();
    has_stopped_watcher = profrt_has_sanitizer() && profrt_watcher_stop();
    profrt_lock();
    profrt_end_work();
}

static void after_fork(void)
{
    if (has_stopped_watcher)
        profrt_watcher_start();
    profrt_unlock();
}

static bool start(void)
{
    pthread_atfork(before_fork, after_fork, profrt_start_child);
    return false;
}

static struct prof_part forks = {.start = start};
PROFRT_BUILT_IN_PART(forks);
