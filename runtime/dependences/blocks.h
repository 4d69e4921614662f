/* The large blocks that code with hooks has allocated, so that an array's end is known. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct heap_block {
    uintptr_t start, end;
};

/* It replaces those that it overlaps, which must have been freed. */
void profrt_add_heap_block(uintptr_t start, size_t size);

bool profrt_find_heap_block(uintptr_t address, struct heap_block *block);
