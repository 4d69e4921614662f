/* The calls in which threads and ranks meet, from which a reader works out who waited for whom.

   Each thread counts all such calls by their site, and logs some with the work that came before.
   The log has a fixed size. Once it is full it keeps only bursts of calls, each of which begins as
   the job's clock passes a multiple of a period, and the period doubles as need be. So all ranks
   log the same moments without a word between them, and no long wait is missed. */
#pragma once

#include "runtime/format/sync_format.h"
#include "runtime/record/record.h"
#include "runtime/record/tree.h"
#include "runtime/syncs/work.h"
#include "runtime/system/module.h"

enum {
    CACHED_SITES = 64
};

/* The calls that one instruction makes on one path. */
struct call_site {
    const struct prof_node *node;
    const char *return_address; /* NULL where the node's region has a place of its own */
    uint64_t calls;
    int64_t ticks;
    uint32_t number;
    const struct prof_module *module;
    struct call_site *_Atomic next;
};

struct sync_log {
    int64_t due;      /* calls that end sooner are not noted */
    int64_t last_end; /* of the latest call, noted or not */
    struct prof_thread *thread;
    struct call_site *cached_sites[CACHED_SITES];
    struct call_site *_Atomic sites, *last_site;
    struct prof_map sites_by_key;

    unsigned char *bytes; /* a struct logged_call and its numbers, for each call */
    _Atomic size_t size;
    size_t capacity;
    atomic_uint thinnings; /* odd during one */
    struct logged_call *open;
    const struct call_site *open_site;
    int64_t open_end, next_reading;
    unsigned period_shift, burst_length;
    int burst_budget, burst_left;
    uint64_t nanoseconds_per_tick, ticks_per_nanosecond; /* with 32 binary places */
    struct work_reader work;
};

/* The thread's own log; NULL when memory has run out. */
struct sync_log *profrt_sync_log(struct prof_thread *thread);

/* What turns this process's CLOCK_MONOTONIC into rank 0's, if that has been measured. */
void profrt_sync_align(int64_t offset);

struct call_site *profrt_find_call_site(struct sync_log *log, const struct prof_node *node,
                                        const void *return_address);

/* Counts a call that has just ended. NULL when memory has run out. */
static inline struct call_site *count_at_site(struct sync_log *log, const struct prof_node *node,
                                              const void *return_address, int64_t ticks)
{
    struct call_site **cached =
        &log->cached_sites[((uintptr_t)return_address + node->index) % CACHED_SITES];
    struct call_site *site = *cached;
    if (UNLIKELY(!site || site->node != node || site->return_address != return_address) &&
        !(site = *cached = profrt_find_call_site(log, node, return_address)))
        return NULL;
    site->calls++;
    site->ticks += ticks;
    return site;
}

/* For a call that ended at `now`, and has something to note: is it to be noted? */
static inline bool syncs_are_due(struct sync_log *log, int64_t now)
{
    if (UNLIKELY(now >= log->due))
        return true;
    log->last_end = now;
    return false;
}

/* Notes one thing that such a call did. The call has ended, at the thread's last_ticks. */
void profrt_note_sync(struct sync_log *log, const struct call_site *site, int64_t start,
                      struct sync sync);
