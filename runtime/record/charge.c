#include "runtime/record/charge.h"

#include "runtime/record/metrics.h"
#include "runtime/record/pauses.h"
#include "runtime/record/timeline.h"
#include "runtime/record/tracer.h"
#include "runtime/system/clock.h"

const struct prof_tracer *profrt_tracer;
_Atomic int64_t profrt_timed_call_ticks;

void profrt_charge_fully(struct prof_thread *thread, struct prof_node *node)
{
    if (profrt_metrics.count > 1)
        profrt_counters_charge(thread, profrt_pauses.active ? NULL : node);
    int64_t now = profrt_ticks();
    if (UNLIKELY(profrt_pauses.ever)) {
        int64_t paused = profrt_paused_ticks(now);
        thread->last_ticks += paused - thread->paused_ticks;
        thread->paused_ticks = paused;
    }
    enum activity activity = node->region ? kind_activity(node->region->kind) : ACTIVITY_COMPUTE;
    if (activity != ACTIVITY_COMPUTE)
        profrt_timeline_add(thread, activity, thread->last_ticks, now);
    profrt_charge(thread, node, now);
}

void profrt_move_to(struct prof_thread *thread, struct prof_node *node)
{
    struct prof_node *from = profrt_current_node();
    profrt_charge_fully(thread, from);
    profrt_current = node;
    if (profrt_tracer)
        profrt_tracer->moved(thread, from, node);
}
