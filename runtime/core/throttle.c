/* A thread earns credit for timed calls as time passes. While it has some, every call is timed, so
   small runs are exact. Without any, a node stops reading the clock if its calls are short. */
#include "runtime/core/throttle.h"

#include "runtime/core/arming.h"
#include "runtime/core/clock.h"
#include "runtime/core/metrics.h"
#include "runtime/core/pause.h"
#include "runtime/core/settings.h"
#include "runtime/core/tracer.h"
#include "runtime/core/watcher.h"

enum {
    MOST_CREDIT = 20000, /* timed calls */
    /* Both in costs of a timed call. Timing takes at most 1/200 of a run, and 1/100 of a routine.
     */
    TIME_PER_CREDIT = 200,
    SHORT_CALL = 100,
    /* Shares of time say less about counters, so more is spent on measuring them. */
    COUNTER_LENIENCE = 5,
};

static _Atomic int64_t timed_call_ticks;

int64_t profrt_timed_call_ticks(void)
{
    return timed_call_ticks;
}

void profrt_throttle_start_thread(struct prof_thread *thread)
{
    bool plain = profrt_clock.uses_cycles && profrt_metrics.count == 1 && !profrt_tracer &&
                 !profrt_pauses.ever;
    thread->review_mask = !plain                     ? 0
                          : profrt_settings.throttle ? CALLS_BETWEEN_REVIEWS - 1
                                                     : UINT64_MAX;
    thread->timing_credit = MOST_CREDIT;
    thread->credit_ticks = profrt_ticks();
}

static int64_t measure_timed_call(struct prof_thread *thread, struct prof_node *node)
{
    enum {
        CALLS = 8
    };
    int64_t least = INT64_MAX;
    for (int round = 0; round < 4; round++) {
        int64_t start = profrt_ticks(), end = start;
        for (int read = 0; read < 2 * CALLS; read++) {
            if (profrt_metrics.count > 1)
                profrt_counters_charge(thread, round || read ? NULL : node);
            end = profrt_ticks();
        }
        least = end - start < least ? end - start : least;
    }
    return least / CALLS > 0 ? least / CALLS : 1;
}

static void settle(struct prof_node *node)
{
    for (unsigned m = 0; m < profrt_metrics.count; m++) {
        node->amounts[m].settled += node->amounts[m].open;
        node->amounts[m].open = 0;
    }
    node->seen = 0;
}

static void stop_timing(struct prof_thread *thread, struct prof_node *node)
{
    profrt_begin_work();
    if (profrt_watcher_start()) {
        /* What was measured so far is exact, and is not for sharing out. */
        if (!thread->watched) {
            FOR_EACH_NODE (each, thread)
                settle(each);
            thread->watched = true;
            profrt_watcher_look_often();
        }
        settle(node);
        node->timed_calls = node->head.__calls;
        node->flags |= NODE_UNTIMED;
        profrt_arm(NULL, node);
    }
    profrt_end_work();
}

static bool may_stop_timing(enum region_kind kind)
{
    return kind == KIND_ROUTINE || kind == KIND_LOOP || kind == KIND_CALL || kind == KIND_TIMER;
}

void profrt_throttle_review(struct prof_thread *thread, struct prof_node *node)
{
    if (profrt_pauses.active || !may_stop_timing(node->region->kind))
        return;
    if (!timed_call_ticks)
        timed_call_ticks = measure_timed_call(thread, node);
    if (!profrt_settings.throttle)
        return;
    int64_t cost = timed_call_ticks / (profrt_metrics.count > 1 ? COUNTER_LENIENCE : 1) + 1;

    int64_t earned = (thread->last_ticks - thread->credit_ticks) / (TIME_PER_CREDIT * cost);
    thread->credit_ticks += earned * TIME_PER_CREDIT * cost;
    int64_t credit = thread->timing_credit + earned - CALLS_BETWEEN_REVIEWS;
    thread->timing_credit = credit < 0 ? 0 : credit > MOST_CREDIT ? MOST_CREDIT : credit;

    /* Judged on the calls since the last review, so that a slow start does not shield a node. */
    int64_t ticks = node->amounts[0].open + node->amounts[0].settled;
    int64_t recent = ticks - node->reviewed_ticks;
    node->reviewed_ticks = ticks;
    if (credit < 0 && recent < cost * SHORT_CALL * CALLS_BETWEEN_REVIEWS)
        stop_timing(thread, node);
}
