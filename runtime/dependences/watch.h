/* The entries of loops that a thread is watching, one within another. */
#pragma once

#include "runtime/dependences/gate.h"
#include "runtime/dependences/shadow.h"
#include "runtime/dependences/variables.h"
#include "runtime/system/lock.h"
#include "runtime/system/map.h"

enum {
    ZONE_BITS = 28,
    MOST_ZONES = 1 << (32 - ZONE_BITS)
};

/* The part of the address space that a hook is in; never 0. */
static inline uintptr_t zone_of(const struct hook *hook)
{
    return ((uintptr_t)hook >> ZONE_BITS) + 1;
}

struct watch {
    long serial;
    struct loop_record *record;
    const struct hook *mark;     /* of its trips */
    uintptr_t zones[MOST_ZONES]; /* of the hooks so far; the first is the mark's */
    uint32_t trip;
    bool is_on; /* this trip is being watched */
    bool has_failed;
    uint32_t decided_at;   /* the trip that showed it to be carried; or 0 */
    uint64_t unseen_calls; /* the thread's, at the entry */

    /* In accesses. */
    uint64_t accesses, trip_start, cut_at, allowance, charged;
    uint32_t whole_trips, cut_trips;
    uint32_t leading_trips; /* watched from the start with no gap; 0 until they end */
    uint32_t burst_start, burst_end;

    struct shadow shadow;
    struct variables variables;
};

static inline struct variable *owner_at(struct watch *watch, const struct shadow_line *line,
                                        uintptr_t address)
{
    return &watch->variables.items[LIKELY(line->owner != OWNER_VARIES)
                                       ? line->owner
                                       : profrt_owner_of(&watch->variables, address)];
}

/* The statement x = x + e, while it runs. */
struct update {
    uintptr_t start, size;
    unsigned code; /* see update_code */
    bool has_read;
};

enum {
    MOST_WATCHES = 24,
    MOST_UPDATES = 16
};

struct watcher {
    struct prof_map records;
    bool is_busy; /* so the hooks of a signal handler do nothing */
    unsigned depth, on_count, update_count;
    struct watch *on[MOST_WATCHES];
    struct update updates[MOST_UPDATES];
    uint64_t random;
    uint64_t unseen_calls; /* of code without hooks, in any trip, watched or not */
    struct {
        const struct hook *hook;
        uint64_t number;
    } last_unseen[HOOK_STATE - HOOK_UNSEEN + 1];
    struct watcher *next_spare;
    struct watch watches[MOST_WATCHES];
};

/* NULL until the thread has entered a loop. */
extern __thread struct watcher *profrt_watcher;

/* From the constructor of each file that has hooks. */
void profrt_start_watching(void);

long profrt_consider_entry(uint64_t key, const char *plan, struct frame frame);
void profrt_end_entry(long serial);

static inline uintptr_t caller_of(struct frame frame)
{
    return ((const uintptr_t *)frame.end)[1];
}

static inline long pass_over_entry(const struct watcher *watcher, struct loop_record *record)
{
    record->entries++;
    record->unseen_calls = watcher->unseen_calls;
    return record->is_carried || record->calls_unseen ? 0 : (long)record;
}

/* The serial number for the calls that follow. Those of watched entries count down from -1, since
   compilers take a test for that to fail. Any other entry has a positive one if it must still say
   when it ends, and otherwise 0. */
static inline long enter_loop(uint64_t key, const char *plan, struct frame frame)
{
    const struct watcher *watcher = profrt_watcher;
    struct loop_record *record =
        watcher && !watcher->is_busy ? profrt_map_find(&watcher->records, key) : NULL;
    if (LIKELY(record && (record->is_carried || (record->entries + 1 < record->next_entry &&
                                                 record->last_caller == caller_of(frame)))))
        return pass_over_entry(watcher, record);
    return profrt_consider_entry(key, plan, frame);
}

static inline void leave_loop(long serial)
{
    const struct watcher *watcher = profrt_watcher;
    if (UNLIKELY(watcher && (serial < 0 || ((const struct loop_record *)serial)->unseen_calls !=
                                               watcher->unseen_calls)))
        profrt_end_entry(serial);
}

/* True if it wants the names of the variables. No access counts until they have been ended. */
bool profrt_start_trip(long serial, const struct hook *mark);
void profrt_name_variable(uintptr_t start, size_t size, const char *text, unsigned more_flags);
void profrt_end_names(void);

/* For a trip that has reached `cut_at`. */
void profrt_cut_trip(struct watcher *watcher, struct watch *watch);
