/* The calls that probes count by themselves, with no path: those of routines that are only counted,
   and those of muted ones. The runtime reads the counts now and then, and keeps their increase. */
#pragma once

#include "runtime/record/record.h"
#include "runtime/record/region.h"

struct prof_tally {
    struct prof_tally *_Atomic next;
    const struct prof_region *region;
    int64_t calls;
};

/* Once, before any thread starts. */
void profrt_find_thread_local_counts(void);

/* On the thread itself. `goes_on` says that its counts have been read before. */
void profrt_counts_start(struct prof_thread *thread, bool goes_on);
void profrt_counts_stop(struct prof_thread *thread);
void profrt_counts_forked(struct prof_thread *thread);

/* Makes a routine's probe stop calling the runtime on this thread. False if it cannot, because
   threads share the count. `address` is any in the routine's module. */
bool profrt_mute(struct prof_thread *thread, long long *count, const struct prof_region *region,
                 const void *address);

struct __prof_table;
void profrt_counts_add_table(const struct __prof_table *table);
void profrt_counts_remove_table(const struct __prof_table *table);

/* Brings every thread's tallies up to date. Calls made during a pause are dropped. */
void profrt_counts_collect(void);
