/* Entry and exit for the runtime's own parts. Compiled probes use probe/probe.h. */
#pragma once

#include "runtime/core/thread.h"
#include "runtime/probe/probe.h"
#include "runtime/record/charge.h"
#include "runtime/record/pauses.h"
#include "runtime/system/clock.h"

/* What entry returns and exit takes; see probe/probe.h. */
typedef unsigned long prof_frame;

enum {
    FRAME_TIMED = 1,
    FRAME_IN_TAIL_CALL = 2
};

static inline struct prof_node *profrt_frame_caller(prof_frame frame)
{
    return (struct prof_node *)(frame & ~(prof_frame)(FRAME_TIMED | FRAME_IN_TAIL_CALL));
}

/* Counts a call of `region`, which may be NULL, and makes it current. Only routines, loops, call
   sites and timers ever stop reading the clock. After a timed entry or exit, the thread's
   last_ticks is that moment. */
prof_frame profrt_enter(struct prof_region *region);
void profrt_exit(prof_frame frame);

/* The same for a site known by a key of the caller's choosing. `name_site` is asked for its region
   only on a new path. */
typedef struct prof_region *prof_site_namer(const void *site);
prof_site_namer profrt_name_by_descriptor;
prof_frame profrt_enter_site(uint64_t key, prof_site_namer *name_site, const void *site);

/* A compiled probe's entry, for a binding that spells descriptors in its own way. `count` may be
   NULL, and `stack` is the probed routine's stack pointer. */
prof_frame profrt_start_site(__prof_count *count, uint64_t key, prof_site_namer *name_site,
                             const void *site, const void *stack);

/* The thread's tail calls that have kept their callers' frames on the stack. */
extern __thread int profrt_open_tail_calls;

#define HOT_INLINE static inline __attribute__((always_inline))

/* Entry and exit in the usual case. They call nothing and use no vector register, so they can also
   run where the program's registers are live. False means that the slow path is needed. */
HOT_INLINE bool profrt_enter_quickly(uint64_t key, const void *stack, prof_frame *frame)
{
    struct prof_node *parent = profrt_current_node(), *child = profrt_tree_find(parent, key);
    struct prof_thread *thread = child->thread;
    if (UNLIKELY(!thread || thread != profrt_this_thread))
        return false;
    child->stack = (uintptr_t)stack;
    if (child->flags & NODE_UNTIMED) {
        child->calls += !profrt_pauses.active;
        profrt_current = child;
        *frame = (prof_frame)parent;
        return true;
    }
    if (UNLIKELY(!((child->calls + 1) & thread->review_mask) || child->flags & NODE_WATCHED))
        return false;
    child->calls++;
    profrt_charge(thread, parent, profrt_cycles());
    profrt_current = child;
    *frame = (prof_frame)parent | FRAME_TIMED;
    return true;
}

HOT_INLINE bool profrt_exit_quickly(prof_frame frame)
{
    struct prof_node *caller = profrt_frame_caller(frame);
    if (frame & FRAME_TIMED) {
        struct prof_thread *thread = caller->thread;
        if (UNLIKELY(thread != profrt_this_thread || !thread->review_mask))
            return false;
        profrt_charge(thread, profrt_current_node(), profrt_cycles());
    }
    profrt_current = caller;
    return true;
}
