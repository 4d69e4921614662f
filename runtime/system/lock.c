#include "runtime/system/lock.h"

#include <errno.h>
#include <stdint.h>

#include "runtime/system/floating_point.h"
#include "runtime/system/mutex.h"
#include "runtime/system/system.h"

__thread unsigned profrt_busy;

static __thread unsigned work_depth, lock_depth;
static __thread uint64_t saved_mask, saved_floating_point;
static __thread int saved_errno;
static struct prof_mutex tables;

/* Defined in a program built with ThreadSanitizer. */
extern void AnnotateIgnoreReadsBegin(const char *file, int line) __attribute__((weak));
extern void AnnotateIgnoreReadsEnd(const char *file, int line) __attribute__((weak));

/* Unless the runtime is built with it too, it sees our calls of memcpy but none of our locks. */
#ifdef __SANITIZE_THREAD__
#define LOCKS_ARE_SEEN 1
#else
#define LOCKS_ARE_SEEN 0
#endif

void profrt_begin_racing(void)
{
    if (AnnotateIgnoreReadsBegin)
        AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
}

void profrt_end_racing(void)
{
    if (AnnotateIgnoreReadsEnd)
        AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
}

void profrt_begin_work(void)
{
    if (!work_depth) {
        uint64_t mask = profrt_block_signals();
        saved_mask = mask;
        saved_errno = errno;
        saved_floating_point = profrt_hold_floating_point();
        if (!LOCKS_ARE_SEEN)
            profrt_begin_racing();
    }
    work_depth++;
    profrt_busy++;
}

void profrt_end_work(void)
{
    profrt_busy--;
    if (--work_depth)
        return;
    if (!LOCKS_ARE_SEEN)
        profrt_end_racing();
    profrt_restore_floating_point(saved_floating_point);
    errno = saved_errno;
    profrt_restore_signals(saved_mask);
}

void profrt_begin_endless_work(void)
{
    work_depth = profrt_busy = 1;
    profrt_hold_floating_point();
}

bool profrt_is_working(void)
{
    return work_depth;
}

void profrt_lock(void)
{
    profrt_begin_work();
    if (!lock_depth++)
        profrt_mutex_take(&tables);
}

bool profrt_lock_comes_free(void)
{
    for (int tries = 0; !lock_depth && tables.holder; tries++) {
        if (tries == 1000)
            return false;
        profrt_sleep(100000);
    }
    return true;
}

void profrt_unlock(void)
{
    if (!--lock_depth)
        profrt_mutex_release(&tables);
    profrt_end_work();
}
