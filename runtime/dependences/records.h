/* What a thread has learnt of each loop, over all its entries. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "runtime/format/hooks.h"
#include "runtime/format/writer.h"
#include "runtime/probe/watch.h"

/* Texts here are the runtime's own copies, since a library may be unloaded. */
struct source_place {
    const char *file;
    uint32_t line;
};

struct use {
    enum use_kind kind;
    enum operation operation;
    const char *name; /* "" if it is not known */
    bool is_guess;    /* the name is only that of the nearest pointer */
    uint32_t distance, farthest;
    struct source_place from, to;
};

struct array_traffic {
    const char *name;                   /* "" for a block that has none, and for all other memory */
    struct source_place used;           /* the first place, for such a block */
    uint64_t bytes_used, bytes_touched; /* the second counts each cache line once for each entry */
};

enum {
    MOST_USES = 64,
    MOST_CARRIED_USES = 12,
    MOST_ARRAYS = 24,
    KNOWN_CALLERS = 8
};

struct findings {
    atomic_uint use_count, array_count;
    unsigned carried_count;
    bool has_lost_use;
    struct use uses[MOST_USES];
    struct array_traffic arrays[MOST_ARRAYS];
};

struct loop_record {
    uint64_t entries, next_entry; /* the next to be watched */
    uint64_t unseen_calls;        /* the thread's, at the last entry that was not watched */
    uintptr_t last_caller;
    bool is_carried, calls_unseen;
    uintptr_t callers[KNOWN_CALLERS];
    const char *plan;
    uint32_t line, last_line;
    uint64_t spent, longest_trip; /* in accesses; a longer trip is cut short */
    uint64_t last_trips;

    /* Of the entries that were watched. */
    uint64_t watched_entries, trips, whole_trips, accesses_in_whole_trips;
    uint64_t compared_entries; /* in which two trips or more were seen whole */
    uint64_t cut_trips;
    unsigned thinning;
    struct findings findings;
    struct loop_record *next;
};

/* NULL when memory has run out. */
struct loop_record *profrt_new_loop_record(const char *plan);

/* Up to the first of `ends`, or to the text's own. */
const char *profrt_keep_text(const char *text, const char *ends);

/* `hook` may be NULL. */
struct source_place profrt_place_of_hook(const struct hook *hook);

static inline const char *hook_text(const struct hook *hook, int32_t distance)
{
    return (const char *)hook + distance;
}

void profrt_record_use(struct loop_record *record, struct use use);
void profrt_record_traffic(struct loop_record *record, struct array_traffic traffic);

void profrt_encode_place(struct writer *out, struct source_place place);
void profrt_encode_loop_records(struct writer *out);
void profrt_forget_loop_records(void);
