/* Which pages the program has touched, as the kernel's page tables tell. Async-signal-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/format/writer.h"

#pragma GCC visibility push(hidden)

/* A descriptor for the next two, which the caller closes; -1 if the kernel does not tell. */
int profrt_open_page_map(void);

uint64_t profrt_touched_bytes(int page_map, uintptr_t start, size_t size);

/* The lengths, in bytes, of stretches that are untouched and touched in turn, and then 0 twice. */
void profrt_encode_touched(int page_map, uintptr_t start, size_t size, struct writer *out);

#pragma GCC visibility pop
