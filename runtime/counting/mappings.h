/* Tells code that came from a file from code that the program makes, such as a JIT compiler's or
   the trampoline of a Fortran internal procedure. One thread at a time may call these. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

bool code_may_change(uintptr_t address);

/* For when libraries have come or gone. */
void forget_mappings(void);

/* Zeros, which take up memory only once they are used; or NULL. */
static inline void *map_pages(size_t size, int protection)
{
    void *pages = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}
