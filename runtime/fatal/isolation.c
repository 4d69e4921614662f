/* The calls by which a program isolates itself. The kernel refuses some of them to a process with
   two threads, and others would leave the watcher outside, so it steps aside for them. */
#include "runtime/fatal/isolation.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "runtime/core/part.h"
#include "runtime/core/process.h"
#include "runtime/core/watcher.h"
#include "runtime/fatal/dispositions.h"
#include "runtime/fatal/seccomp.h"
#include "runtime/output/storage.h"
#include "runtime/record/metadata.h"
#include "runtime/system/raw_syscall.h"

static long with_errno(long result)
{
    if (result >= 0 || result < -4095)
        return result;
    errno = (int)-result;
    return -1;
}

static long call_kernel(long number, const long *words)
{
    return profrt_raw_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

/* The next system call might kill the program, so the profile ends here. */
static void seal(void)
{
    profrt_metadata_add_warning("measuring ended when the program entered a seccomp sandbox");
    profrt_save(STATE_RUNNING, 0);
    profrt_give_back_signals();
    profrt_process.is_sealed = true;
    FOR_EACH_THREAD (thread)
        thread->review_mask = 0;
    if (profrt_this_thread)
        FOR_EACH_PART (part, thread_ends)
            part->thread_ends(profrt_this_thread);
    profrt_this_thread = NULL;
}

static bool enters_sandbox(long number, const long *words)
{
    if (number == SYS_prctl && (int)words[0] == PR_SET_SECCOMP)
        return words[1] == SECCOMP_MODE_STRICT ||
               (words[2] && !profrt_filter_allows_runtime((const void *)words[2]));
    return number == SYS_seccomp &&
           ((int)words[0] == SECCOMP_SET_MODE_STRICT
                ? !(int)words[1]
                : (int)words[0] == SECCOMP_SET_MODE_FILTER && words[2] &&
                      !profrt_filter_allows_runtime((const void *)words[2]));
}

static bool isolates(long number, const long *words)
{
    return profrt_may_isolate(number) && (number != SYS_prctl || (int)words[0] == PR_SET_SECCOMP);
}

long profrt_system_call(long number, const long *words)
{
    if (LIKELY(!isolates(number, words)) || profrt_busy || !profrt_has_record())
        return with_errno(call_kernel(number, words));
    profrt_begin_work();
    bool was_running = profrt_watcher_stop(), is_sealed = enters_sandbox(number, words);
    if (is_sealed)
        seal();
    profrt_end_work();
    long result = call_kernel(number, words);
    if (was_running && !is_sealed) {
        profrt_begin_work();
        profrt_watcher_start();
        profrt_end_work();
    }
    return with_errno(result);
}

__attribute__((weak)) int unshare(int flags)
{
    return (int)profrt_system_call(SYS_unshare, (const long[6]){flags});
}

__attribute__((weak)) int setns(int descriptor, int type)
{
    return (int)profrt_system_call(SYS_setns, (const long[6]){descriptor, type});
}

__attribute__((weak)) int prctl(int option, ...)
{
    long words[6] = {option};
    va_list rest;
    va_start(rest, option);
    for (int i = 1; i < 5; i++)
        words[i] = va_arg(rest, long);
    va_end(rest);
    return (int)profrt_system_call(SYS_prctl, words);
}
