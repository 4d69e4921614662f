#include "runtime/system/map.h"

#include "runtime/system/arena.h"
#include "runtime/system/lock.h"

static void place(struct prof_map_table *table, uint64_t key, void *value)
{
    size_t at = key & table->mask;
    while (table->slots[at].key)
        at = (at + 1) & table->mask;
    table->slots[at].value = value;
    atomic_store_explicit(&table->slots[at].key, key, memory_order_release);
}

bool profrt_map_add(struct prof_map *map, uint64_t key, void *value)
{
    struct prof_map_table *table = map->table;
    size_t size = table ? table->mask + 1 : 0;
    if (!table || 2 * (map->count + 1) > size) {
        size_t larger_size = size ? 2 * size : 16;
        struct prof_map_table *larger =
            profrt_allocate(sizeof *larger + larger_size * sizeof *larger->slots);
        if (!larger)
            return false;
        larger->mask = larger_size - 1;
        for (size_t i = 0; i < size; i++)
            if (table->slots[i].key)
                place(larger, table->slots[i].key, table->slots[i].value);
        map->table = table = larger;
    }
    place(table, key, value);
    map->count++;
    return true;
}

void *profrt_map_keep(struct prof_map *map, uint64_t key, void *value)
{
    void *kept = profrt_map_find(map, key);
    if (kept || !value)
        return kept;
    profrt_lock();
    if (!(kept = profrt_map_find(map, key)) && profrt_map_add(map, key, value))
        kept = value;
    profrt_unlock();
    return kept;
}

void *profrt_map_obtain(struct prof_map *map, uint64_t key, size_t size)
{
    void *kept = profrt_map_find(map, key);
    if (kept)
        return kept;
    profrt_lock();
    kept = profrt_map_keep(map, key, profrt_allocate(size));
    profrt_unlock();
    return kept;
}
