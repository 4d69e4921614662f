/* A thread earns credit as time passes, and starts with some, so small runs are exact. */
#include "runtime/core/throttle.h"

#include "runtime/core/watcher.h"
#include "runtime/record/call_counts.h"
#include "runtime/record/charge.h"
#include "runtime/record/event.h"
#include "runtime/record/metrics.h"
#include "runtime/record/pauses.h"
#include "runtime/record/settings.h"
#include "runtime/record/tracer.h"
#include "runtime/system/clock.h"

enum {
    MOST_CREDIT = 20000, /* timed calls */
    /* Both in costs of a timed call. Timing takes at most 1/200 of a run, and 1/100 of a routine.
     */
    TIME_PER_CREDIT = 200,
    SHORT_CALL = 100,
    /* Counters cost so much to read that few routines could be measured on the same terms. */
    COUNTER_LENIENCE = 5,

    /* Following paths takes at most 1/66 of a run, after this many reviews' calls. */
    TIME_PER_PATH_COST = 66,
    FREE_SITE_REVIEWS = 1024,
    /* An overdraft mutes a routine that costs 1/256 of the time by itself. If overdrafts go on, one
       that costs half as much will do, and so on. */
    FIRST_COSTLY_SHIFT = 8,
    LAST_COSTLY_SHIFT = 14,
    OVERDRAFTS_PER_SHIFT = 32,
};

/* One routine on one thread. */
struct site_review {
    int64_t ticks; /* of the last */
    bool is_muted, keeps_paths;
};

void profrt_throttle_start_thread(struct prof_thread *thread)
{
    bool plain = profrt_clock.uses_cycles && profrt_metrics.count == 1 && !profrt_tracer &&
                 !profrt_pauses.ever;
    thread->review_mask = !plain                     ? 0
                          : profrt_settings.throttle ? CALLS_BETWEEN_REVIEWS - 1
                                                     : UINT64_MAX;
    thread->budget.timing_credit = MOST_CREDIT;
    thread->budget.credit_ticks = thread->budget.paths_paid_until = profrt_ticks();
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

static void stop_timing(struct prof_thread *thread, struct prof_node *node)
{
    if (node->flags & NODE_UNTIMED)
        return;
    node->reviewed_ticks = node->amounts[0];
    node->timed_calls = node->calls;
    atomic_signal_fence(memory_order_seq_cst);
    node->flags |= NODE_UNTIMED;
    if (!thread->has_untimed_calls) {
        thread->has_untimed_calls = true;
        profrt_begin_work();
        profrt_watcher_start();
        profrt_end_work();
    }
}

static bool may_stop_timing(enum region_kind kind)
{
    return kind == KIND_ROUTINE || kind == KIND_LOOP || kind == KIND_CALL || kind == KIND_TIMER;
}

void profrt_review_timing(struct prof_thread *thread, struct prof_node *node)
{
    if (profrt_pauses.active || !may_stop_timing(node->region->kind))
        return;
    if (!profrt_timed_call_ticks)
        profrt_timed_call_ticks = measure_timed_call(thread, node);
    if (!profrt_settings.throttle)
        return;
    int64_t cost = profrt_timed_call_ticks / (profrt_metrics.count > 1 ? COUNTER_LENIENCE : 1) + 1;

    struct prof_budget *budget = &thread->budget;
    int64_t earned = (thread->last_ticks - budget->credit_ticks) / (TIME_PER_CREDIT * cost);
    budget->credit_ticks += earned * TIME_PER_CREDIT * cost;
    int64_t credit = budget->timing_credit + earned - CALLS_BETWEEN_REVIEWS;
    budget->timing_credit = credit < 0 ? 0 : credit > MOST_CREDIT ? MOST_CREDIT : credit;

    /* Judged on the calls since the last review, so that a slow start does not shield a node. */
    int64_t recent = node->amounts[0] - node->reviewed_ticks;
    node->reviewed_ticks = node->amounts[0];
    if (credit < 0 && !(node->flags & NODE_WATCHED) &&
        recent < cost * SHORT_CALL * CALLS_BETWEEN_REVIEWS)
        stop_timing(thread, node);
}

/* What following the paths of one review's calls costs. */
static int64_t site_review_ticks(void)
{
    static _Atomic int64_t ticks;
    if (!ticks) {
        profrt_begin_work();
        ticks = 1 + (int64_t)(CALLS_BETWEEN_SITE_REVIEWS * PATH_CALL_NANOSECONDS /
                              profrt_nanoseconds_per_tick());
        profrt_end_work();
    }
    return ticks;
}

/* MPI calls, timers, events and the like cost more than the path that leads to them, and would be
   put down to the wrong caller. */
static bool leads_to_other_records(const struct prof_thread *thread,
                                   const struct prof_region *region)
{
    if (profrt_settings.track_memory || profrt_settings.track_leaks || profrt_settings.track_io)
        return true;
    for (const struct prof_event *event = thread->events; event; event = event->next)
        if (event->context && event->context->region == region)
            return true;
    for (const struct prof_node *node = profrt_map_find(&thread->nodes_by_region, region->key);
         node; node = node->same_region)
        for (size_t i = 0; i <= node->child_mask; i++)
            if (node->children[i]->region && node->children[i]->region->kind != KIND_ROUTINE)
                return true;
    return false;
}

static void mute(struct prof_thread *thread, struct site_review *site, __prof_count *count,
                 struct prof_node *node, const void *address)
{
    profrt_begin_work();
    site->is_muted = node->region->kind == KIND_ROUTINE &&
                     (site->is_muted || !leads_to_other_records(thread, node->region)) &&
                     profrt_mute(thread, count, node->region, address);
    site->keeps_paths = !site->is_muted;
    if (site->is_muted) {
        stop_timing(thread, node);
        for (node = profrt_map_find(&thread->nodes_by_region, node->key); node;
             node = node->same_region)
            stop_timing(thread, node);
    }
    profrt_end_work();
}

static struct site_review *review_of(struct prof_thread *thread, uint64_t key)
{
    struct site_review *site = profrt_map_find(&thread->budget.sites, key);
    if (site)
        return site;
    profrt_begin_work();
    site = profrt_arena_allocate(&thread->arena, sizeof *site);
    if (site && !profrt_map_add(&thread->budget.sites, key, site))
        site = NULL;
    profrt_end_work();
    return site;
}

void profrt_review_path_counting(struct prof_thread *thread, __prof_count *count, uint64_t key,
                                 const void *address)
{
    struct prof_node *node = profrt_current_node();
    if (node->key != key) {
        /* PROF_SELECT_FILE has excluded it, so its calls need not be seen at all. */
        const struct prof_region *excluded = profrt_map_find(&thread->excluded_sites, key);
        if (excluded && *count == -CALLS_BETWEEN_SITE_REVIEWS)
            profrt_mute(thread, count, excluded, address);
        return;
    }
    struct site_review *site = profrt_settings.throttle ? review_of(thread, key) : NULL;
    if (!site || site->keeps_paths)
        return;
    struct prof_budget *budget = &thread->budget;
    int64_t now = profrt_ticks(), cost = site_review_ticks(), interval = now - site->ticks;
    int64_t limit = now + cost * TIME_PER_PATH_COST * FREE_SITE_REVIEWS;
    site->ticks = now;
    budget->paths_paid_until += cost * TIME_PER_PATH_COST;
    if (budget->paths_paid_until <= limit)
        return;
    budget->paths_paid_until = limit;
    unsigned shift = FIRST_COSTLY_SHIFT + budget->overdrafts / OVERDRAFTS_PER_SHIFT;
    if (interval < cost << shift)
        mute(thread, site, count, node, address);
    else if (shift < LAST_COSTLY_SHIFT)
        budget->overdrafts++;
}
