#include "runtime/core/process.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/core/clock.h"
#include "runtime/core/imports.h"
#include "runtime/core/launch.h"
#include "runtime/core/measure.h"
#include "runtime/core/metadata.h"
#include "runtime/core/metrics.h"
#include "runtime/core/part.h"
#include "runtime/core/reserve.h"
#include "runtime/core/run_directory.h"
#include "runtime/core/settings.h"
#include "runtime/core/storage.h"
#include "runtime/core/system.h"
#include "runtime/core/text.h"
#include "runtime/core/tools.h"
#include "runtime/core/watcher.h"

struct prof_process profrt_process = {.rank = -1};

enum {
    FLEETING_NANOSECONDS = 20000000
};

static atomic_bool started, finished;
static atomic_int dying_thread;

static void identify_process(void)
{
    profrt_clock_restart();
    profrt_process.id = profrt_getpid();
    profrt_process.parent_id = getppid();
    profrt_process.identity = profrt_pair_key(
        profrt_pair_key((uint64_t)profrt_clock.start_unix, (uint64_t)profrt_process.id),
        (uint64_t)profrt_clock.start_ticks);
}

void profrt_start_child(void)
{
    identify_process();
    profrt_process.forked = true;
    finished = false;
    dying_thread = 0;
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

static void on_quick_exit(void)
{
    profrt_finish(0);
}

static void start_once(void)
{
    profrt_check_stderr();
    profrt_clock_choose();
    identify_process();
    profrt_read_launch();
    profrt_describe_process();
    profrt_settings_read();
    profrt_choose_run();
    profrt_reserve_memory();
    profrt_metrics_choose();
    profrt_find_thread_local_counts();
    profrt_start_parts();
    at_quick_exit(on_quick_exit);
    pthread_atfork(before_fork, after_fork, profrt_start_child);
    profrt_watcher_start();
}

bool profrt_start(void)
{
    static atomic_bool claimed;
    static __thread bool starting;
    if (started)
        return true;
    if (starting)
        return false;
    if (!claimed)
        profrt_bind_own_imports();
    profrt_begin_work();
    starting = true;
    if (!atomic_exchange(&claimed, true)) {
        start_once();
        started = true;
    }
    while (!started)
        profrt_sleep(100000);
    starting = false;
    profrt_end_work();
    return true;
}

static void on_load(void)
{
    profrt_thread();
}

bool profrt_has_record(void)
{
    return started && !profrt_process.is_sealed && profrt_getpid() == profrt_process.id &&
           !(profrt_process.needs_attention &&
             profrt_kernel_nanoseconds(CLOCK_MONOTONIC) - profrt_clock.start_monotonic <
                 FLEETING_NANOSECONDS);
}

void profrt_seal(void)
{
    profrt_process.is_sealed = true;
    FOR_EACH_THREAD (thread)
        thread->review_mask = 0;
    if (profrt_this_thread)
        FOR_EACH_PART (part, thread_ends)
            part->thread_ends(profrt_this_thread);
    profrt_this_thread = NULL;
}

static void wait_if_dying(void)
{
    while (dying_thread && dying_thread != profrt_gettid())
        profrt_sleep(1000000);
}

bool profrt_begin_dying(void)
{
    if (atomic_compare_exchange_strong(&dying_thread, &(int){0}, profrt_gettid()))
        return true;
    wait_if_dying();
    return false;
}

void profrt_finish(int status)
{
    if (!profrt_has_record())
        return;
    wait_if_dying();
    if (!finished)
        profrt_save(STATE_FINISHED, status & 0xFF);
    finished = true;
    wait_if_dying();
}

static void after_destructors(int status, void *unused)
{
    (void)unused;
    FOR_EACH_PART (part, finish_last)
        part->finish_last();
    profrt_finish(status);
}

static void on_unload(void)
{
    if (!profrt_has_record())
        return;
    FOR_EACH_PART (part, finish)
        part->finish();
    /* Other libraries' destructors may yet run probes. A handler added now runs after them all. */
    if (on_exit(after_destructors, NULL))
        after_destructors(0, NULL);
}

/* In a static program, priority 0 puts these outside all of the program's own. */
static void (*const load_hook)(void) __attribute__((used, section(".init_array.00000"))) = on_load;
static void (*const unload_hook)(void)
    __attribute__((used, section(".fini_array.00000"))) = on_unload;
