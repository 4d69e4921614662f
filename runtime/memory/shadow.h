/* What is known of each live block, in a table indexed by its address. No two blocks share an
   entry, so threads need no lock, and the program's blocks keep their own sizes and addresses. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/system/lock.h"

#pragma GCC visibility push(hidden)

/* All zero where no block is known. */
struct block {
    uint64_t site : 21;  /* the number of the site that allocated it */
    uint64_t is_odd : 1; /* it starts at an odd multiple of 16 bytes */
    uint64_t by_library : 1;
    uint64_t size : 41;
};

enum {
    MOST_SITES = (1 << 21) - 1,
    ADDRESS_BITS = 48,
    SPAN_BITS = 26, /* each leaf covers this much of the address space */
    GROUP_BITS = 9, /* a page of entries */
    FINEST_GRAIN_BITS = 3,
    LARGE_BLOCK = 16384, /* bytes; a smaller one counts as touched throughout */
};

/* What a group of entries has ever held. */
enum group_use {
    UNUSED,
    HAS_BLOCKS,
    HAS_LARGE_BLOCKS
};

/* Only the pages that are written take memory. */
struct leaf {
    uint8_t use[1 << (SPAN_BITS - FINEST_GRAIN_BITS - GROUP_BITS)]; /* enum group_use */
    struct block blocks[];
};

extern struct shadow {
    struct leaf *_Atomic *leaves;
    unsigned grain_bits; /* no two blocks start within one grain */
} profrt_shadow;

bool profrt_shadow_start(unsigned grain_bits);
struct leaf *profrt_shadow_add_leaf(uintptr_t address);
void profrt_shadow_clear(void);

/* What the table takes of the resident size; see touched.h. */
uint64_t profrt_shadow_bytes(int page_map);

/* Visits the blocks of the groups with at least this use. */
void profrt_shadow_visit(enum group_use least,
                         void (*visit)(uintptr_t address, struct block block));

static inline size_t shadow_position(uintptr_t address)
{
    return (address & (((uintptr_t)1 << SPAN_BITS) - 1)) >> profrt_shadow.grain_bits;
}

/* The top bits may be a hardware tag. */
static inline struct leaf *_Atomic *shadow_leaf(uintptr_t address)
{
    return &profrt_shadow.leaves[(address >> SPAN_BITS) % (1U << (ADDRESS_BITS - SPAN_BITS))];
}

/* NULL where no block has ever been near. */
static inline struct block *shadow_find(uintptr_t address)
{
    struct leaf *leaf = atomic_load_explicit(shadow_leaf(address), memory_order_acquire);
    return LIKELY(leaf) ? &leaf->blocks[shadow_position(address)] : NULL;
}

/* Only for the very start of a live block. */
static inline struct block *shadow_find_exactly(uintptr_t address)
{
    uintptr_t alignment = profrt_shadow.grain_bits == FINEST_GRAIN_BITS ? 8 : 16;
    struct block *entry =
        address % alignment || address >> ADDRESS_BITS ? NULL : shadow_find(address);
    return entry && entry->site && entry->is_odd == address / 16 % 2 ? entry : NULL;
}

/* For a new block. NULL when memory has run out. */
static inline struct block *shadow_place(uintptr_t address, size_t size)
{
    struct leaf *leaf = atomic_load_explicit(shadow_leaf(address), memory_order_acquire);
    if (UNLIKELY(!leaf) && !(leaf = profrt_shadow_add_leaf(address)))
        return NULL;
    size_t position = shadow_position(address);
    uint8_t use = size < LARGE_BLOCK ? HAS_BLOCKS : HAS_LARGE_BLOCKS;
    if (UNLIKELY(leaf->use[position >> GROUP_BITS] < use))
        leaf->use[position >> GROUP_BITS] = use;
    return &leaf->blocks[position];
}

#pragma GCC visibility pop
