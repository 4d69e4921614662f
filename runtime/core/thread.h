/* What the runtime keeps for each thread of the program. */
#pragma once

#include <stdatomic.h>
#include <sys/types.h>

#include "runtime/core/arena.h"
#include "runtime/core/call_counts.h"
#include "runtime/core/lock.h"
#include "runtime/core/map.h"
#include "runtime/core/throttle.h"
#include "runtime/core/tree.h"
#include "runtime/probe/site.h"

enum {
    MAX_PARTS = 32
};

struct prof_thread {
    int64_t last_ticks; /* when the clock was last read; time before then has been charged */
    /* Entry leaves the fast path when a node's calls have none of these bits. 0 sends every entry
       and exit there, for counters, tracing, pauses and a clock that is not the cycle counter. */
    uint64_t review_mask;

    /* If set, it is called after each exit that leaves the fast path, and may move the thread. */
    void (*after_exit)(struct prof_thread *thread);

    struct prof_node *root, *newest_node, *bucket;
    struct prof_arena arena;
    struct prof_map excluded_sites, nodes_by_region, recursive_nodes, events_by_key;
    struct prof_event *_Atomic events;
    struct prof_timeline *_Atomic timeline;

    /* Where the watcher and snapshots find the current node; NULL once the thread has ended. */
    struct prof_node *volatile *_Atomic current;
    struct prof_budget budget;
    struct prof_counts counts;
    atomic_bool has_untimed_calls;
    int64_t start_ticks, end_ticks;
    int64_t cpu_time, cpu_time_at_start; /* nanoseconds: of earlier occupants, and of this one */
    int64_t paused_ticks;                /* the process's paused time, as of last_ticks */

    uint32_t metric_mask; /* the metrics that work on this thread */
    int64_t last_counts[MAX_METRICS];
    void *counter_set;

    struct prof_thread *_Atomic next;
    struct prof_thread *next_idle;
    uint32_t index;
    uint32_t occupants; /* threads that have used this record, one after another */
    pid_t id;
    bool is_wanted;             /* it is in the profile even if it records nothing */
    void *part_data[MAX_PARTS]; /* by a part's slot; kept for the next occupant */
};

extern struct prof_thread *_Atomic profrt_threads;
extern __thread struct prof_thread *profrt_this_thread;

#define FOR_EACH_THREAD(thread) \
    for (struct prof_thread *thread = profrt_threads; thread; (thread) = (thread)->next)

struct prof_thread *profrt_thread_attach(void);

/* The calling thread's record, which starts the runtime if need be. NULL while the runtime is
   itself starting on this thread, or when memory has run out: then record nothing. */
static inline struct prof_thread *profrt_thread(void)
{
    return LIKELY(profrt_this_thread) ? profrt_this_thread : profrt_thread_attach();
}

/* For a thread that the program has just made. It may yet count calls, which needs a record. */
void profrt_thread_begin(void);

bool profrt_thread_is_in_profile(const struct prof_thread *thread);

/* In nanoseconds, of all the record's occupants. Async-signal-safe. */
int64_t profrt_thread_cpu_time(const struct prof_thread *thread);

/* Bracket reads of other threads' `current`, whose storage ends with its thread. */
void profrt_threads_hold(void);
void profrt_threads_release(void);

/* In the child of a fork: forgets the other threads, and zeroes this one. */
void profrt_threads_forked(void);
