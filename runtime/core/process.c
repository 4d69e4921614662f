#include "runtime/core/process.h"

#include <stdlib.h>

#include "runtime/core/watcher.h"
#include "runtime/output/launch.h"
#include "runtime/output/run_directory.h"
#include "runtime/record/call_counts.h"
#include "runtime/record/call_patterns.h"
#include "runtime/record/metadata.h"
#include "runtime/record/metrics.h"
#include "runtime/record/settings.h"
#include "runtime/record/warning.h"
#include "runtime/system/clock.h"
#include "runtime/system/imports.h"
#include "runtime/system/loader.h"
#include "runtime/system/lock.h"
#include "runtime/system/reserve.h"
#include "runtime/system/system.h"

extern struct prof_part *const __start_profrt_built_in[]
    __attribute__((weak, visibility("hidden")));
extern struct prof_part *const __stop_profrt_built_in[] __attribute__((weak, visibility("hidden")));

static void load_part(bool wanted, const char *name, const char *purpose)
{
    if (!wanted)
        return;
    const char *cause;
    struct prof_part *part = profrt_load_symbol(name, "profrt_part", &cause);
    if (part)
        profrt_start_part(part);
    else
        profrt_warn_once_per_job("%s is off: %s", purpose, cause);
}

static void start_parts(void)
{
    const struct prof_settings *settings = &profrt_settings;
    for (int early = 1; early >= 0; early--)
        for (struct prof_part *const *part = __start_profrt_built_in; part < __stop_profrt_built_in;
             part++)
            if ((*part)->changes_settings == early)
                profrt_start_part(*part);
    load_part(*settings->select_file, "select", "PROF_SELECT_FILE");
    load_part(settings->trace, "trace", "tracing");
    load_part(settings->track_io, "io", "I/O tracking");
    load_part(settings->track_memory || settings->track_leaks, "memory", "memory tracking");
    /* Last, so that it stands in front of the trackers' hooks. */
    load_part(*settings->calls || profrt_selection_has_includes, "calls", "PROF_CALLS");
}

static void on_quick_exit(void)
{
    profrt_finish(0);
}

static void start_once(void)
{
    profrt_check_stderr();
    profrt_clock_choose();
    profrt_identify_process();
    profrt_read_launch();
    profrt_describe_process();
    profrt_settings_read();
    profrt_choose_run();
    profrt_reserve_memory();
    profrt_metrics_choose();
    profrt_find_thread_local_counts();
    start_parts();
    at_quick_exit(on_quick_exit);
    profrt_watcher_start();
}

bool profrt_start(void)
{
    static atomic_bool claimed;
    static __thread bool starting;
    if (profrt_process.has_started)
        return true;
    if (starting)
        return false;
    if (!claimed)
        profrt_bind_own_imports();
    profrt_begin_work();
    starting = true;
    if (!atomic_exchange(&claimed, true)) {
        start_once();
        profrt_process.has_started = true;
    }
    while (!profrt_process.has_started)
        profrt_sleep(100000);
    starting = false;
    profrt_end_work();
    return true;
}

void profrt_add_part(struct prof_part *part)
{
    profrt_start();
    profrt_begin_work();
    profrt_start_part(part);
    profrt_end_work();
}
