#include "runtime/core/watcher.h"

#include <signal.h>
#include <sys/wait.h>

#include "runtime/core/background.h"
#include "runtime/format/scan.h"
#include "runtime/format/small_file.h"
#include "runtime/output/ending.h"
#include "runtime/output/storage.h"
#include "runtime/record/identity.h"
#include "runtime/record/parts.h"
#include "runtime/record/settings.h"
#include "runtime/record/warning.h"
#include "runtime/system/clock.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

#define CHECK_INTERVAL (250 * MILLISECOND)

enum {
    ABSENT,
    RUNNING,
    STOPPING,
    IMPOSSIBLE
};

/* Fields of /proc/self/stat, counted from the state. */
enum {
    FIELD_THREADS = 17,
    FIELD_EXIT_STATUS = 49
};

static atomic_uint state;

static uint64_t field_of(const char *fields, int number)
{
    while (number-- && (fields = strchr(fields + 1, ' ')))
        ;
    return fields ? scan_field(&fields, 10) : 0;
}

/* A program's last thread may end by the bare system call, or be killed by its seccomp filter. The
   process must then end as it would have. */
static void end_if_alone(void)
{
    char text[1024];
    read_small_file("/proc/self/stat", text, sizeof text);
    const char *fields = strrchr(text, ')');
    if (!fields || fields[2] != 'Z' || field_of(fields + 1, FIELD_THREADS) > 2)
        return;
    int status = (int)field_of(fields + 1, FIELD_EXIT_STATUS);
    if (WIFSIGNALED(status)) {
        profrt_save(STATE_SIGNALLED, WTERMSIG(status));
        syscall(SYS_rt_sigaction, WTERMSIG(status), (const long[4]){0}, NULL, sizeof(uint64_t));
        profrt_restore_signals(~SIGNAL_BIT(WTERMSIG(status)));
        syscall(SYS_tgkill, profrt_getpid(), profrt_process.watcher, WTERMSIG(status));
    }
    profrt_finish(WEXITSTATUS(status));
    syscall(SYS_exit_group, WEXITSTATUS(status));
}

static int64_t earlier(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t now(void)
{
    return profrt_kernel_nanoseconds(CLOCK_MONOTONIC);
}

static void watch(void)
{
    profrt_process.watcher = profrt_gettid();
    int64_t next_snapshot = profrt_next_snapshot(now()), next_check = now() + CHECK_INTERVAL;
    while (state == RUNNING) {
        int64_t pause = earlier(next_snapshot, next_check) - now();
        FOR_EACH_PART (part, watch)
            pause = earlier(pause, part->watch());
        if (pause > 0)
            profrt_wait_while(&state, RUNNING, pause);
        if (now() >= next_check) {
            end_if_alone();
            profrt_follow_credentials();
            profrt_finish_snapshot();
            next_check = now() + CHECK_INTERVAL;
        }
        if (now() >= next_snapshot) {
            if (profrt_threads)
                profrt_take_snapshot();
            next_snapshot = profrt_next_snapshot(now());
        }
    }
}

/* With PROF_SNAPSHOT=0 a process keeps to its own threads for as long as every call is timed. */
static bool is_needed(void)
{
    bool has_estimates = profrt_this_thread && profrt_this_thread->has_untimed_calls;
    return profrt_settings.snapshot > 0 ||
           (profrt_settings.sampling_rate > 0 && (profrt_settings.sampling || has_estimates));
}

void profrt_watcher_start(void)
{
    if (!is_needed() || !profrt_can_have_background_thread() ||
        !atomic_compare_exchange_strong(&state, &(unsigned){ABSENT}, RUNNING))
        return;
    profrt_process.watcher = 0;
    if (!profrt_start_background_thread(watch)) {
        state = IMPOSSIBLE;
        profrt_warn("cannot start a thread, so there are no snapshots and estimates are coarser");
    }
}

bool profrt_watcher_stop(void)
{
    if (!atomic_compare_exchange_strong(&state, &(unsigned){RUNNING}, STOPPING))
        return false;
    profrt_wake(&state, 1);
    while (!profrt_process.watcher ||
           !syscall(SYS_tgkill, profrt_getpid(), profrt_process.watcher, 0))
        profrt_sleep(50000);
    state = ABSENT;
    return true;
}

void profrt_watcher_forked(void)
{
    state = ABSENT;
}
