/* Memory that is zeroed, never freed and never from malloc, so the program's heap is untouched and
   a snapshot can follow any pointer while other threads run on. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

/* Starts zeroed, and belongs to one thread. */
struct prof_arena {
    char *next, *end;
    size_t chunk_size;
};

/* What all of them have handed out. */
extern atomic_size_t profrt_arena_bytes;

/* Call between profrt_begin_work and profrt_end_work. NULL when the kernel has no more. */
void *profrt_arena_allocate(struct prof_arena *arena, size_t size);

/* The same with no lock, for a signal handler, which must not wait for one: fork holds the
   runtime's while it waits for malloc's, which the interrupted code may hold. */
void *profrt_arena_allocate_from_kernel(struct prof_arena *arena, size_t size);

/* From the process's own arena; for any thread, at any time. NULL when the kernel has no more. */
void *profrt_allocate(size_t size);
char *profrt_copy_text(const char *text, size_t length);
