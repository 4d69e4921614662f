#include "runtime/core/pause.h"

#include "runtime/core/thread.h"
#include "runtime/record/call_counts.h"
#include "runtime/record/charge.h"
#include "runtime/system/clock.h"

void profrt_set_paused(bool paused)
{
    struct prof_thread *self = profrt_thread();
    if (!self)
        return;
    profrt_move_to(self, profrt_current_node());
    profrt_lock();
    if (paused != profrt_pauses.active) {
        profrt_counts_collect();
        int64_t now = profrt_ticks();
        profrt_pauses.total = profrt_paused_ticks(now);
        profrt_pauses.since = now;
        profrt_pauses.active = paused;
        profrt_pauses.ever = true;
        /* Only the slow path knows of pauses, so every timed call must take it. */
        FOR_EACH_THREAD (thread)
            thread->review_mask = 0;
    }
    profrt_unlock();
}
