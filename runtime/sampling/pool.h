/* Zeroed memory that is never freed. The core's arenas take its lock, which a handler must not wait
   for: fork holds that lock while it waits for malloc's, which the interrupted code may hold. */
#pragma once

#include "runtime/format/pages.h"

/* Starts zeroed. */
struct pool {
    char *next;
    size_t left;
};

/* For sizes up to 64 kB. NULL when the kernel has no more. */
static inline void *pool_allocate(struct pool *pool, size_t size)
{
    enum {
        CHUNK = 64 * 1024
    };
    size = (size + sizeof(void *) - 1) & -sizeof(void *);
    if (size > pool->left) {
        char *chunk = pages_new(CHUNK);
        if (!chunk)
            return NULL;
        *pool = (struct pool){chunk, CHUNK};
    }
    pool->left -= size;
    pool->next += size;
    return pool->next - size;
}
