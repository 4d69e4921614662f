#include "runtime/record/record.h"

#include <limits.h>

#include "runtime/system/clock.h"
#include "runtime/system/system.h"

struct prof_thread *_Atomic profrt_threads;
__thread struct prof_thread *profrt_this_thread;

static atomic_uint holders, ending_threads;

void profrt_threads_hold(void)
{
    holders++;
}

void profrt_threads_release(void)
{
    if (!--holders && ending_threads)
        profrt_wake(&holders, INT_MAX);
}

void profrt_await_holders(void)
{
    ending_threads++;
    for (unsigned count; (count = holders);)
        profrt_wait_while(&holders, count, FOR_EVER);
    ending_threads--;
}

void profrt_forget_holders(void)
{
    holders = ending_threads = 0;
}

int64_t profrt_thread_cpu_time(const struct prof_thread *thread)
{
    int64_t start = thread->cpu_time_at_start;
    int64_t now =
        start < 0 ? 0 : profrt_kernel_nanoseconds(profrt_cpu_clock(thread->id, CPU_EXACT));
    return thread->cpu_time + (start >= 0 && now > start ? now - start : 0);
}
