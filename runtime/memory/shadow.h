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
};

/* Only the pages that are written take memory. */
struct leaf {
    bool is_used[1 << (SPAN_BITS - FINEST_GRAIN_BITS - GROUP_BITS)]; /* for each group */
    struct block blocks[];
};

extern struct shadow {
    struct leaf *_Atomic *leaves;
    unsigned grain_bits; /* no two blocks start within one grain */
} profrt_shadow;

bool profrt_shadow_start(unsigned grain_bits);
struct leaf *profrt_shadow_add_leaf(uintptr_t address);
void profrt_shadow_clear(void);
void profrt_shadow_visit(void (*visit)(struct block block));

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
static inline struct block *shadow_place(uintptr_t address)
{
    struct leaf *leaf = atomic_load_explicit(shadow_leaf(address), memory_order_acquire);
    if (UNLIKELY(!leaf) && !(leaf = profrt_shadow_add_leaf(address)))
        return NULL;
    size_t position = shadow_position(address);
    if (UNLIKELY(!leaf->is_used[position >> GROUP_BITS]))
        leaf->is_used[position >> GROUP_BITS] = true;
    return &leaf->blocks[position];
}

#pragma GCC visibility pop
