/* A hash table from 64-bit keys to positions in a list. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NONE UINT32_MAX

/* Starts zeroed. */
struct index {
    struct index_slot {
        uint64_t key;
        uint32_t position_after; /* 0 when empty */
    } * slots;
    size_t size, count;
};

/* The key's position, or NONE. */
uint32_t index_find(const struct index *index, uint64_t key);

/* The key's position, which becomes `position` if the key is new. */
uint32_t index_add(struct index *index, uint64_t key, size_t position);

/* If it has the key. */
void index_remove(struct index *index, uint64_t key);

void index_free(struct index *index);

/* Keys for what does not fit in 64 bits. Chain them, starting from any constant. */
uint64_t hash_number(uint64_t hash, uint64_t number);
uint64_t hash_text(uint64_t hash, const char *text);

/* For an index that is used as a set of texts: adds one, and says if it was new. "" never is. */
bool index_takes_new_text(struct index *seen, const char *text);
