/* Regions: the routines, timers, events and the like that a profile names. One table for the
   process, holding copies of the names, which therefore outlive dlclose. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "runtime/format/kinds.h"

struct prof_region {
    struct prof_region *_Atomic next; /* in order of creation */
    uint64_t key;                     /* the same in every process */
    uint32_t index;
    uint32_t shared_number; /* 1 + its place in the job's shared table, or 0 */
    enum region_kind kind;
    bool excluded; /* by a part: its probes do nothing */
    uint32_t line, last_line;
    const char *name, *file;
};

extern struct prof_region *_Atomic profrt_regions;

/* Find or make a region; NULL when memory has run out. They hash the text, so keep the result.
   `file` may be "". */
struct prof_region *profrt_region(enum region_kind kind, const char *name, const char *file,
                                  uint32_t line, uint32_t last_line);
struct prof_region *profrt_region_of_descriptor(const char *descriptor);

/* One of the same kind and place, under a key of the caller's. */
struct prof_region *profrt_region_like(const struct prof_region *model, const char *name,
                                       uint64_t key);

/* One that has no place in the source. */
static inline struct prof_region *profrt_named_region(enum region_kind kind, const char *name)
{
    return profrt_region(kind, name, "", 0, 0);
}
