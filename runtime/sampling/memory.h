/* Reads of the program's memory that cannot fault, whatever the address. Async-signal-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* A thread that unwinds itself reads in place, since its stack and its code cannot go away. One
   that unwinds another has the kernel copy, since that thread may wake at any moment. */
struct memory {
    pid_t copier; /* the reading thread's id, or 0 to read in place */
    uintptr_t readable_page;
};

bool memory_read(struct memory *memory, uintptr_t address, void *bytes, size_t size);

/* The bytes, in place or in `buffer`; NULL if they cannot be read. */
const void *memory_view(struct memory *memory, uintptr_t address, void *buffer, size_t size);
