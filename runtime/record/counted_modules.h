/* The executable and the libraries whose probes count by themselves: where their counts are, and
   what they stand for. See runtime/probe/counts.h. All changes are made under the runtime's lock.
 */
#pragma once

#include <stddef.h>

#include "runtime/probe/probe.h"
#include "runtime/system/module.h"

/* A module's thread-local counts, or its table. */
struct count_set {
    struct count_set *next;
    const struct prof_module *module;
    const __prof_count *tags; /* among other words */
    size_t size;              /* in words */
    intptr_t address;         /* of the table; or of the counts, less that of __prof_offsets */
    const char *descriptors, *descriptors_end;

    bool is_table;
    long number;         /* the table's entry in __prof_offsets; 0 if there was none to spare */
    __prof_count *table; /* NULL once it is unloaded */
    int64_t *seen;       /* the table's own counts, when they were last read */
};

extern struct count_set *_Atomic profrt_count_sets;

#define FOR_EACH_COUNT_SET(set) \
    for (struct count_set *set = profrt_count_sets; set; (set) = (set)->next)

/* Of the modules that were loaded with the program. */
void profrt_load_thread_local_counts(const void *offsets);

static inline __prof_count *profrt_table_edge(const long *field)
{
    return (__prof_count *)((intptr_t)field + *field);
}

/* NULL if it is known already, or memory has run out. */
const struct count_set *profrt_load_count_table(const struct prof_module *module,
                                                const struct __prof_table *table);
void profrt_unload_count_table(struct count_set *set);

/* NULL for a word that only looks like a tag. */
const char *profrt_descriptor_of_tag(const struct count_set *set, int64_t tag);

/* The modules in which only samples can tell some routines' time. */
struct counted_module {
    struct counted_module *next;
    const struct prof_module *module;
};

extern struct counted_module *_Atomic profrt_counted_modules;

void profrt_note_counted_module(const struct prof_module *module);
