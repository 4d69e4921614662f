/* Reads the interpreter's objects. A signal may land while it is changing them, and a sleeping
   thread may wake, so no pointer is trusted. Async-signal-safe. */
#pragma once

#include "runtime/python/interpreter.h"
#include "runtime/sampling/memory.h"

enum {
    LONGEST_STRING = 1024 /* in bytes; the rest is cut */
};

/* As memory_view. `memory` is NULL for a caller that holds the interpreter's lock, and has its
   pointers from the interpreter. */
static inline const void *reader_view(struct memory *memory, uintptr_t address, void *buffer,
                                      size_t size)
{
    return memory ? memory_peek(memory, address, buffer, size) : (const void *)address;
}

/* 0 if it cannot be read. */
uintptr_t reader_word(struct memory *memory, uintptr_t address);

struct string {
    const char *bytes;
    size_t size, width; /* in bytes: of all the characters, and of each */
};

/* Empty if the object is no plain string. */
struct string reader_string(struct memory *memory, uintptr_t object, char buffer[LONGEST_STRING]);

/* Writes at most twice its size and a terminator, and returns where that is. */
char *string_as_utf8(struct string string, char *text);

/* A thread state's innermost frame, or 0. */
uintptr_t reader_frame(struct memory *memory, uintptr_t thread);
