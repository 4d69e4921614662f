#pragma once

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* The addresses of the executable. */
extern struct address_range {
    uintptr_t start, size;
} profrt_program_range;

static inline bool is_outside_program(const void *address)
{
    return (uintptr_t)address - profrt_program_range.start >= profrt_program_range.size;
}

/* Records the blocks that are still live, at the end of the process. */
void profrt_record_leaks(void);

#pragma GCC visibility pop
