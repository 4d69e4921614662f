/* The life of a thread of the program. */
#pragma once

#include "runtime/record/record.h"
#include "runtime/record/tree.h"

struct prof_thread *profrt_thread_attach(void);

/* The calling thread's record, which starts the runtime if need be. NULL while the runtime is
   itself starting on this thread, or when memory has run out: then record nothing. */
static inline struct prof_thread *profrt_thread(void)
{
    return LIKELY(profrt_this_thread) ? profrt_this_thread : profrt_thread_attach();
}

/* For a thread that the program has just made. It may yet count calls, which needs a record. */
void profrt_thread_begin(void);

/* In the child of a fork: forgets the other threads, and zeroes this one. */
void profrt_threads_forked(void);
