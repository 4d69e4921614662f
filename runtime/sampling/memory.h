/* Reads of the program's memory that cannot fault, whatever the address. Async-signal-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/types.h>

enum {
    SMALLEST_PAGE = 4096,
    KEPT_PAGES = 64
};

/* A thread that unwinds itself reads in place, since its stack and its code cannot go away. One
   that unwinds another has the kernel copy, since that thread may wake at any moment. */
struct memory {
    pid_t copier;                        /* the reading thread's id, or 0 to read in place */
    uintptr_t readable_ends[KEPT_PAGES]; /* the last byte of each page that was found readable */
};

/* The bytes, in place or in `buffer`; NULL if they cannot be read. */
const void *memory_view(struct memory *memory, uintptr_t address, void *buffer, size_t size);

static inline uintptr_t *readable_end(struct memory *memory, uintptr_t address)
{
    return &memory->readable_ends[address / SMALLEST_PAGE % KEPT_PAGES];
}

static inline bool is_known_readable(struct memory *memory, uintptr_t address)
{
    return *readable_end(memory, address) == (address | (SMALLEST_PAGE - 1));
}

/* As memory_view, but quick for a page that is known. */
static inline const void *memory_peek(struct memory *memory, uintptr_t address, void *buffer,
                                      size_t size)
{
    return is_known_readable(memory, address) && size <= SMALLEST_PAGE - address % SMALLEST_PAGE
               ? (const void *)address
               : memory_view(memory, address, buffer, size);
}

static inline bool memory_read(struct memory *memory, uintptr_t address, void *bytes, size_t size)
{
    const void *view = memory_peek(memory, address, bytes, size);
    if (view && view != bytes)
        memcpy(bytes, view, size);
    return view;
}

/* For when pages may have been unmapped. */
static inline void memory_forget(struct memory *memory)
{
    memset(memory->readable_ends, 0, sizeof memory->readable_ends);
}
