/* A table from non-zero, well-mixed keys to pointers. Lookups take no lock, and stay right beside
   one writer, because outgrown tables are never freed. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/format/hash.h"

struct prof_map_table {
    size_t mask;
    struct prof_map_slot {
        _Atomic uint64_t key;
        void *value;
    } slots[];
};

/* Starts zeroed. */
struct prof_map {
    struct prof_map_table *_Atomic table;
    size_t count;
};

static inline void *profrt_map_find(const struct prof_map *map, uint64_t key)
{
    struct prof_map_table *table = atomic_load_explicit(&map->table, memory_order_acquire);
    for (size_t at = key; table; at++) {
        struct prof_map_slot *slot = &table->slots[at & table->mask];
        uint64_t found = atomic_load_explicit(&slot->key, memory_order_acquire);
        if (found == key)
            return slot->value;
        if (!found)
            break;
    }
    return NULL;
}

/* Adds a key that is absent. Call inside profrt_begin_work, or profrt_lock if threads share the
   map. False when memory has run out. */
bool profrt_map_add(struct prof_map *map, uint64_t key, void *value);

/* These two are for a map that threads share, and take the lock if the key is absent. They return
   the key's value, or NULL when memory has run out. The second makes one of `size` zeros. */
void *profrt_map_keep(struct prof_map *map, uint64_t key, void *value);
void *profrt_map_obtain(struct prof_map *map, uint64_t key, size_t size);

/* A key from two numbers. */
static inline uint64_t profrt_pair_key(uint64_t a, uint64_t b)
{
    return site_finish_key(a * 0xD6E8FEB86659FD93U + b);
}
