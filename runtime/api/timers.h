/* Manual timers. A probe keeps its frame in a local variable; these keep theirs on a stack for
   each thread. A stop that matches the top of the stack and the current node is all that the fast
   path knows. The rest is in nesting.c. */
#pragma once

#include "runtime/api/names.h"
#include "runtime/core/measure.h"

struct open_timer {
    uint64_t key;           /* of the name that stops it */
    struct prof_node *node; /* its own, or one that prof_param put below it */
    prof_frame frame;
};

enum {
    MOST_GHOSTS = 8
};

struct timer_stack {
    /* The entry at `bottom` matches nothing, so an empty stack needs no test. */
    struct open_timer *top, *last, *bottom;
    uint64_t suspect;       /* the key of the innermost timer at the last stop that matched none */
    struct prof_map series; /* the thread's dynamic timers, by name */
    /* Timers that have stopped, but that the frames of unfinished routines still point below. */
    struct open_timer ghosts[MOST_GHOSTS];
    unsigned ghost_count;
    uint64_t saved_review_mask;
};

/* Until the thread's first start, one that is both empty and full. */
API_INTERNAL extern __thread struct timer_stack *profrt_timers;

/* Makes room for one more entry. False if nothing can be recorded now. */
API_INTERNAL bool profrt_timers_make_room(void);
API_INTERNAL void profrt_stop_slowly(uint64_t key, struct name_text text);

/* The keys of timers that are known to outlive the routine that starts them. */
API_INTERNAL extern struct prof_map profrt_outliving_timers;
API_INTERNAL void profrt_note_outliving(uint64_t key);
API_INTERNAL void profrt_watch_if_outliving(uint64_t key);

/* For a node whose exit must read the clock: its next review will find its calls long. */
API_INLINE void keep_timed(struct prof_node *node)
{
    if (!(node->flags & NODE_UNTIMED))
        node->reviewed_ticks = INT64_MIN / 2;
}

API_INLINE void start_timer(uint64_t key, struct prof_region *region)
{
    if (UNLIKELY(profrt_timers->top == profrt_timers->last) && !profrt_timers_make_room())
        return;
    /* Taken before it is filled, because a signal handler may use timers too. */
    struct open_timer *timer = ++profrt_timers->top;
    timer->key = key;
    timer->frame = profrt_enter(region);
    timer->node = profrt_current_node();
    if (UNLIKELY(profrt_outliving_timers.count))
        profrt_watch_if_outliving(key);
}

API_INLINE bool stop_innermost(uint64_t key)
{
    struct timer_stack *stack = profrt_timers;
    struct open_timer *timer = stack->top;
    if (UNLIKELY(timer->key != key || timer->node != profrt_current_node()))
        return false;
    prof_frame frame = timer->frame;
    atomic_signal_fence(memory_order_seq_cst);
    stack->top = timer - 1;
    __prof_exit(frame);
    return true;
}

API_INLINE void start_handle(const struct prof_name *name)
{
    if (LIKELY(name))
        start_timer(name->key, name->region);
}

API_INLINE void stop_handle(const struct prof_name *name)
{
    if (LIKELY(name) && !stop_innermost(name->key))
        profrt_stop_slowly(name->key, c_text(name->region->name));
}

API_INLINE void start_named(enum region_kind kind, struct name_text text)
{
    uint64_t key = name_key(text);
    const struct prof_name *name = profrt_map_find(&profrt_names, key ^ kind);
    if (LIKELY(name) || (name = profrt_name_add(kind, text)))
        start_timer(key, name->region);
}

API_INLINE void stop_named(struct name_text text)
{
    uint64_t key = name_key(text);
    if (!stop_innermost(key))
        profrt_stop_slowly(key, text);
}
