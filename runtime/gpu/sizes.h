/* The sizes of blocks, for the calls that end a block's life and give only its address. */
#pragma once

#include "runtime/system/map.h"

/* Returns the size. */
static inline uint64_t gpu_keep_size(struct prof_map *sizes, const void *block, uint64_t size)
{
    _Atomic uint64_t *kept =
        profrt_map_obtain(sizes, site_finish_key((uintptr_t)block), sizeof *kept);
    if (kept)
        *kept = size;
    return size;
}

/* 0 if none was kept. */
static inline uint64_t gpu_kept_size(const struct prof_map *sizes, const void *block)
{
    const _Atomic uint64_t *kept = profrt_map_find(sizes, site_finish_key((uintptr_t)block));
    return kept ? *kept : 0;
}
