/* A part adds a kind of measurement to the core. One that needs only libc is built into libprof and
   names itself with PROFRT_BUILT_IN_PART. Any other is a library, lib/prof/NAME.so: either a
   setting loads it, and it exports `profrt_part`, or it is linked in and calls profrt_add_part. */
#pragma once

#include "runtime/record/record.h"

struct prof_encoding;
struct prof_event;
struct prof_region;

/* Every hook may be NULL. */
struct prof_part {
    /* Once, with the settings read. Returning false withdraws the part. */
    bool (*start)(void);
    /* On the thread itself. A part added late is not told of threads that had begun. */
    void (*thread_starts)(struct prof_thread *thread);
    void (*thread_ends)(struct prof_thread *thread);
    /* In the child of a fork, which starts from zero with one thread. */
    void (*forked)(void);
    /* On the watcher, as restricted as `encode`. Returns the nanoseconds until its next turn. */
    int64_t (*watch)(void);
    /* The program has set a signal stack that has room only for its own handlers. */
    void (*avoid_signal_stacks)(void);
    /* Under the lock, for each new region. */
    bool (*excludes)(const struct prof_region *region);
    /* On the exiting thread at a normal exit, before the last record. May use any library. */
    void (*finish)(void);
    /* After that, when every library's destructors have run. The last record waits for it. */
    void (*finish_last)(void);
    /* Before the threads are encoded, to bring the part's events up to date. Restricted as below.
     */
    void (*refresh)(void);
    /* Gives a thread's events that the part works out only now. Restricted as below. */
    void (*list_events)(const struct prof_thread *thread,
                        void (*add)(const struct prof_event *event, void *context), void *context);
    /* Adds sections to the process's record. It runs in signal handlers and on the watcher, while
       other threads go on: no lock, no malloc, no stdio, and I/O only through system.h. */
    void (*encode)(struct prof_encoding *encoding);

    bool changes_settings; /* so it starts before the other built-in parts */
    unsigned slot;         /* set by the core: the part's index in a thread's part_data */
};

#define PROFRT_BUILT_IN_PART(part)                 \
    static struct prof_part *const built_in_##part \
        __attribute__((used, section("profrt_built_in"))) = &(part)

extern struct prof_part *_Atomic profrt_parts[MAX_PARTS + 1];

/* Visits the parts that have `hook`. */
#define FOR_EACH_PART(part, hook)                                                           \
    for (struct prof_part *_Atomic *part##_at = profrt_parts, *part; ((part) = *part##_at); \
         part##_at++)                                                                       \
        if ((part)->hook)

/* With the runtime started, or starting. */
void profrt_start_part(struct prof_part *part);
