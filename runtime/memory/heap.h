/* The heap's accounts: a site for each call path and stack of each thread, and the process's
   high-water mark.

   Nothing is copied when the mark rises. A site saves its balance at its first change after a rise,
   and one that has not changed since still holds what it held then. */
#pragma once

#include "runtime/core/pause.h"
#include "runtime/core/thread.h"
#include "runtime/memory/shadow.h"
#include "runtime/record/event.h"
#include "runtime/record/settings.h"
#include "runtime/record/tracer.h"
#include "runtime/sampling/call_stacks.h"

#pragma GCC visibility push(hidden)

struct heap_site {
    const struct prof_thread *owner;
    struct prof_event *allocations;
    int64_t balance; /* what it allocated, less what its owner has freed of that */
    _Atomic int64_t freed_by_others;
    int64_t known_peak, held; /* the mark as of its last change, and what it held at that mark */
    uint32_t number;          /* from 1 */
    bool may_leak;
    struct prof_event *leaks;
    struct heap_site *older; /* of its owner */

    /* Of its large blocks, as they were freed, and of those that are live as the record is written.
     */
    struct touches {
        _Atomic int64_t size, touched;
    } freed, live;
    _Atomic int64_t measured_peak; /* the mark as of which `freed` counts */
};

/* Threads add to the process's total in batches, so that they do not fight over it. A thread's own
   share is always counted, so the mark is exact with one thread, and in a thread's first calls. */
enum {
    EXACT_CALLS = 200000,
    BATCH_BYTES = 16384
};

struct heap_thread {
    /* Where it last allocated and freed, by enum call_kind, and the site or the event there. */
    struct heap_place {
        const struct prof_node *node;
        uint32_t stack;
        void *account;
    } last[2];
    int64_t unreported; /* bytes */
    uint64_t allocations;
};

extern __thread struct heap_thread profrt_heap_thread;

extern struct heap {
    struct heap_site **sites; /* by number */
    _Atomic uint32_t site_count;
    _Alignas(64) _Atomic int64_t total, peak;
} profrt_heap;

/* `slot` is the part's. */
bool profrt_heap_start(const unsigned *slot);
void profrt_heap_thread_starts(struct prof_thread *thread);
void profrt_heap_thread_ends(struct prof_thread *thread);
void profrt_heap_forked(void);

/* These two work out the events of the high-water mark. Async-signal-safe. */
void profrt_heap_refresh(void);
void profrt_heap_list_events(const struct prof_thread *thread,
                             void (*add)(const struct prof_event *event, void *context),
                             void *context);

/* False if the block does not count as one. */
bool profrt_heap_note_leak(struct block block);

/* Just before a large block is freed or forgotten. Keeps errno. */
void profrt_heap_note_touches(uintptr_t address, struct block block);

void *profrt_heap_find_account(enum call_kind kind, uint32_t stack);
void profrt_heap_trace(const struct prof_event *event, double value);

/* NULL if nothing is to be recorded now. An allocation's stack gives its line. That of a free
   serves only as a call path, in place of the probes'. */
static inline __attribute__((always_inline)) void *heap_current_account(enum call_kind kind)
{
    if (UNLIKELY(profrt_busy || profrt_pauses.active || !profrt_thread()))
        return NULL;
    uint32_t stack =
        kind == CALL_ALLOCATES || profrt_settings.sampling ? profrt_call_stack(kind) : 0;
    const struct heap_place *last = &profrt_heap_thread.last[kind];
    return LIKELY(last->node == profrt_current_node() && last->stack == stack)
               ? last->account
               : profrt_heap_find_account(kind, stack);
}

static inline int64_t heap_held_by(const struct heap_site *site)
{
    return site->balance - site->freed_by_others;
}

/* Before each change to a site's balance. */
static inline void heap_save_held(struct heap_site *site)
{
    int64_t peak = profrt_heap.peak;
    if (UNLIKELY(site->known_peak != peak)) {
        site->held = heap_held_by(site);
        site->known_peak = peak;
    }
}

/* Returns the process's total, as far as this thread knows it. */
static inline int64_t heap_change_total(int64_t bytes)
{
    struct heap_thread *self = &profrt_heap_thread;
    int64_t unreported = self->unreported + bytes;
    if (LIKELY((uint64_t)(unreported + BATCH_BYTES) < (uint64_t)2 * BATCH_BYTES &&
               self->allocations > EXACT_CALLS)) {
        self->unreported = unreported;
        return profrt_heap.total + unreported;
    }
    self->unreported = 0;
    return atomic_fetch_add(&profrt_heap.total, unreported) + unreported;
}

static inline void heap_count(struct prof_event *event, uint64_t size)
{
    profrt_event_add(event, (double)(int64_t)size);
    if (UNLIKELY(profrt_tracer))
        profrt_heap_trace(event, (double)size);
}

/* Takes a block off the accounts of the site that allocated it. */
static inline void heap_release(struct block block)
{
    struct heap_site *site = profrt_heap.sites[block.site];
    int64_t size = (int64_t)block.size;
    heap_save_held(site);
    if (LIKELY(site->owner == profrt_this_thread))
        site->balance -= size;
    else
        site->freed_by_others += size;
    heap_change_total(-size);
}

static inline __attribute__((always_inline)) void heap_note_free(struct block block)
{
    heap_release(block);
    struct prof_event *frees = heap_current_account(CALL_FREES);
    if (LIKELY(frees))
        heap_count(frees, block.size);
}

static inline __attribute__((always_inline)) void heap_note_allocation(void *address, size_t size,
                                                                       bool by_library)
{
    struct heap_site *site = heap_current_account(CALL_ALLOCATES);
    struct block *entry = LIKELY(site) ? shadow_place((uintptr_t)address, size) : NULL;
    profrt_heap_thread.allocations++;
    if (UNLIKELY(!entry))
        return;
    if (UNLIKELY(entry->site)) /* its last block was freed out of sight */
        heap_release(*entry);
    struct block block = {site->number & MOST_SITES, (uintptr_t)address / 16 % 2, by_library,
                          size % ((uint64_t)1 << 41)};
    *entry = block;
    heap_save_held(site);
    site->balance += (int64_t)block.size;
    int64_t total = heap_change_total((int64_t)block.size), peak = profrt_heap.peak;
    while (UNLIKELY(total > peak) && !atomic_compare_exchange_weak(&profrt_heap.peak, &peak, total))
        continue;
    heap_count(site->allocations, size);
}

#pragma GCC visibility pop
