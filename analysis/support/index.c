#include "analysis/support/index.h"

#include <string.h>

#include "instrumentor/support/memory.h"

uint64_t hash_number(uint64_t hash, uint64_t number)
{
    hash = (hash * 0xD6E8FEB86659FD93U + number + 1) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

uint64_t hash_text(uint64_t hash, const char *text)
{
    size_t length = strlen(text);
    for (size_t at = 0; at < length; at += 8) {
        uint64_t word = 0;
        memcpy(&word, text + at, length - at < 8 ? length - at : 8);
        hash = hash_number(hash, word);
    }
    return hash_number(hash, length);
}

static struct index_slot *slot_for(const struct index *index, uint64_t key)
{
    for (size_t at = hash_number(0, key);; at++) {
        struct index_slot *slot = &index->slots[at & (index->size - 1)];
        if (!slot->position_after || slot->key == key)
            return slot;
    }
}

uint32_t index_find(const struct index *index, uint64_t key)
{
    return index->size ? slot_for(index, key)->position_after - 1 : NONE;
}

static void grow(struct index *index)
{
    struct index old = *index;
    index->size = old.size ? 2 * old.size : 64;
    index->slots = NEW_ARRAY(struct index_slot, index->size);
    for (size_t i = 0; i < old.size; i++)
        if (old.slots[i].position_after)
            *slot_for(index, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

uint32_t index_add(struct index *index, uint64_t key, size_t position)
{
    if (2 * index->count >= index->size)
        grow(index);
    struct index_slot *slot = slot_for(index, key);
    if (!slot->position_after) {
        *slot = (struct index_slot){key, (uint32_t)position + 1};
        index->count++;
    }
    return slot->position_after - 1;
}

/* Closes the gap with keys that had been pushed past it. */
void index_remove(struct index *index, uint64_t key)
{
    struct index_slot *gap = index->size ? slot_for(index, key) : NULL;
    if (!gap || !gap->position_after)
        return;
    size_t mask = index->size - 1, empty = (size_t)(gap - index->slots);
    for (size_t at = (empty + 1) & mask; index->slots[at].position_after; at = (at + 1) & mask) {
        if (((at - hash_number(0, index->slots[at].key)) & mask) >= ((at - empty) & mask)) {
            index->slots[empty] = index->slots[at];
            empty = at;
        }
    }
    index->slots[empty].position_after = 0;
    index->count--;
}

void index_free(struct index *index)
{
    free(index->slots);
    *index = (struct index){0};
}

bool index_takes_new_text(struct index *seen, const char *text)
{
    size_t count = seen->count;
    return *text && index_add(seen, hash_text(1, text), count) == count;
}
