/* The hot path. A counted call is a lookup and an increment; a timed one adds two clock reads.
   Everything else happens out of line, in enter_slowly and profrt_charge_fully. */
#include "runtime/core/measure.h"

#include "runtime/core/fork.h"
#include "runtime/core/throttle.h"
#include "runtime/record/identity.h"
#include "runtime/record/instance.h"
#include "runtime/record/metrics.h"
#include "runtime/record/tracer.h"

__thread int profrt_open_tail_calls;

static struct prof_region *name_by_region(const void *region)
{
    return (struct prof_region *)region;
}

static struct prof_node *first_call(struct prof_thread *thread, struct prof_node *parent,
                                    uint64_t key, prof_site_namer *name_site, const void *site)
{
    struct prof_node *folded =
        thread->bucket ? profrt_tree_find(thread->bucket, key) : &profrt_no_node;
    if (folded != &profrt_no_node)
        return profrt_tree_child(parent, key, folded->region);
    if (profrt_map_find(&thread->excluded_sites, key))
        return NULL;

    /* The page faults and cache misses of growing the tree are not the program's. */
    profrt_begin_work();
    if (profrt_metrics.count > 1)
        profrt_counters_charge(thread, parent);
    struct prof_node *child = NULL;
    profrt_current = &profrt_no_node; /* so that any probe meanwhile takes the slow path */
    const struct prof_node *alike = profrt_map_find(&thread->nodes_by_region, key);
    struct prof_region *region = alike ? alike->region : name_site(site);
    if (region && region->key != key && name_site == profrt_name_by_descriptor)
        region = profrt_instance_region(region, site, key);
    if (region && region->excluded)
        profrt_map_add(&thread->excluded_sites, key, region);
    else if (region)
        child = profrt_tree_child(parent, key, region);
    profrt_current = parent;
    if (profrt_metrics.count > 1)
        profrt_counters_charge(thread, NULL);
    profrt_end_work();
    return child;
}

__attribute__((noinline)) static prof_frame enter_slowly(uint64_t key, prof_site_namer *name_site,
                                                         const void *site, const void *stack)
{
    /* The program may have a strlen or the like of its own, which the runtime has just called. */
    if (UNLIKELY(profrt_busy) && name_site != name_by_region && profrt_is_working())
        return (prof_frame)profrt_current;
    struct prof_thread *thread = profrt_thread();
    struct prof_node *parent = profrt_current_node();
    if (!thread || UNLIKELY(profrt_process.is_sealed))
        return (prof_frame)parent;
    if (UNLIKELY(profrt_process.needs_attention))
        profrt_attend_to_process();
    /* A user-level thread has brought its caller along from another thread. */
    if (UNLIKELY(parent->thread != thread))
        profrt_current = parent = profrt_tree_mirror(thread, parent);

    struct prof_node *child = profrt_tree_find(parent, key);
    if (child == &profrt_no_node && !(child = first_call(thread, parent, key, name_site, site)))
        return (prof_frame)parent;
    child->calls += !profrt_pauses.active;
    child->stack = (uintptr_t)stack;
    if (child->flags & NODE_UNTIMED) {
        profrt_current = child;
        return (prof_frame)parent;
    }
    profrt_charge_fully(thread, parent);
    profrt_current = child;
    if (profrt_tracer)
        profrt_tracer->entered(thread, child, parent);
    profrt_note_call(thread, child);
    if (!(child->calls % CALLS_BETWEEN_REVIEWS))
        profrt_review_timing(thread, child);
    return (prof_frame)parent | FRAME_TIMED;
}

HOT_INLINE prof_frame enter(uint64_t key, prof_site_namer *name_site, const void *site,
                            const void *stack)
{
    prof_frame frame;
    return profrt_enter_quickly(key, stack, &frame) ? frame
                                                    : enter_slowly(key, name_site, site, stack);
}

__attribute__((noinline)) static prof_frame enter_and_review(__prof_count *count, uint64_t key,
                                                             prof_site_namer *name_site,
                                                             const void *site, const void *stack)
{
    prof_frame frame = enter(key, name_site, site, stack);
    if (profrt_this_thread && !profrt_busy && !profrt_process.is_sealed)
        profrt_review_path_counting(profrt_this_thread, count, key, site);
    return frame;
}

/* The count goes down by one at each call, so it also says when a review is due. */
HOT_INLINE prof_frame start(__prof_count *count, uint64_t key, prof_site_namer *name_site,
                            const void *site, const void *stack)
{
    return LIKELY(*count % CALLS_BETWEEN_SITE_REVIEWS)
               ? enter(key, name_site, site, stack)
               : enter_and_review(count, key, name_site, site, stack);
}

__attribute__((noinline)) static void exit_slowly(struct prof_node *caller)
{
    struct prof_thread *thread = profrt_thread();
    if (!thread || UNLIKELY(profrt_process.is_sealed))
        return;
    struct prof_node *node = profrt_current_node();
    if (UNLIKELY(caller->thread != thread))
        caller = profrt_tree_mirror(thread, caller);
    profrt_charge_fully(thread, node);
    profrt_current = caller;
    if (profrt_tracer)
        profrt_tracer->left(thread, caller);
    if (UNLIKELY(thread->after_exit))
        thread->after_exit(thread);
}

void __prof_exit(prof_frame frame)
{
    if (UNLIKELY(frame & FRAME_IN_TAIL_CALL) && profrt_open_tail_calls)
        profrt_open_tail_calls--;
    if (!profrt_exit_quickly(frame))
        exit_slowly(profrt_frame_caller(frame));
}

void __prof_stop(const prof_frame *frame)
{
    if (*frame)
        __prof_exit(*frame);
}

struct prof_region *profrt_name_by_descriptor(const void *descriptor)
{
    return profrt_region_of_descriptor(descriptor);
}

prof_frame __prof_start(__prof_count *count, unsigned long key, const char *descriptor)
{
    return start(count, key, profrt_name_by_descriptor, descriptor, __builtin_dwarf_cfa());
}

prof_frame __prof_count_and_start(__prof_count *count, unsigned long key, const char *descriptor)
{
    return LIKELY(--*count >= 0)
               ? 0
               : start(count, key, profrt_name_by_descriptor, descriptor, __builtin_dwarf_cfa());
}

prof_frame __prof_enter(unsigned long key, const char *descriptor)
{
    return enter(key, profrt_name_by_descriptor, descriptor, __builtin_dwarf_cfa());
}

prof_frame profrt_start_site(__prof_count *count, uint64_t key, prof_site_namer *name_site,
                             const void *site, const void *stack)
{
    return count ? start(count, key, name_site, site, stack) : enter(key, name_site, site, stack);
}

prof_frame profrt_enter_site(uint64_t key, prof_site_namer *name_site, const void *site)
{
    return enter(key, name_site, site, NULL);
}

prof_frame profrt_enter(struct prof_region *region)
{
    return region ? enter(region->key, name_by_region, region, NULL) : (prof_frame)profrt_current;
}

void profrt_exit(prof_frame frame)
{
    struct prof_node *node = profrt_current_node();
    if ((frame & FRAME_TIMED) && node->region &&
        kind_activity(node->region->kind) != ACTIVITY_COMPUTE)
        exit_slowly(profrt_frame_caller(frame));
    else
        __prof_exit(frame);
}
