/* What the runtime keeps for each thread of the program. */
#pragma once

#include <stdatomic.h>
#include <sys/types.h>

#include "runtime/format/format.h"
#include "runtime/probe/site.h"
#include "runtime/system/arena.h"
#include "runtime/system/lock.h"
#include "runtime/system/map.h"

enum {
    MAX_PARTS = 32
};

/* See core/throttle.h. */
struct prof_budget {
    int64_t timing_credit, credit_ticks;
    int64_t
        paths_paid_until; /* the moment by which the run will have earned what paths have cost */
    unsigned overdrafts;  /* reviews that found it overspent, and could mute nothing */
    struct prof_map sites;
};

/* See call_counts.h. It changes only under the runtime's lock. */
struct prof_counts {
    long *offsets; /* its __prof_offsets; NULL unless it is running */
    struct count_view *views;
    struct muted_count *muted;
    struct prof_map tally_by_key;
    struct prof_tally *_Atomic tallies;
};

struct prof_node;

struct prof_thread {
    int64_t last_ticks; /* when the clock was last read; time before then has been charged */
    /* Entry leaves the fast path when a node's calls have none of these bits. 0 sends every entry
       and exit there, for counters, tracing, pauses and a clock that is not the cycle counter. */
    uint64_t review_mask;

    /* If set, it is called after each exit that leaves the fast path, and may move the thread. */
    void (*after_exit)(struct prof_thread *thread);

    /* If set, it is told of each node's first timed call, and of all calls of a watched one. */
    void (*note_call)(struct prof_thread *thread, struct prof_node *node);
    const struct prof_history *history; /* of its samples, or NULL */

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

/* In nanoseconds, of all the record's occupants. Async-signal-safe. */
int64_t profrt_thread_cpu_time(const struct prof_thread *thread);

/* Bracket reads of other threads' `current`, whose storage ends with its thread. */
void profrt_threads_hold(void);
void profrt_threads_release(void);

/* For a thread that ends: waits until nobody reads its `current`. */
void profrt_await_holders(void);

/* In the child of a fork. */
void profrt_forget_holders(void);
