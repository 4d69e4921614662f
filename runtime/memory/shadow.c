#include "runtime/memory/shadow.h"

#include <sys/mman.h>

#include "runtime/format/pages.h"
#include "runtime/memory/touched.h"
#include "runtime/record/warning.h"
#include "runtime/system/arena.h"
#include "runtime/system/text.h"

struct shadow profrt_shadow;

static struct known_leaf {
    struct leaf *_Atomic *slot;
    struct known_leaf *next;
} * _Atomic known_leaves;

static size_t entries_in_leaf(void)
{
    return (size_t)1 << (SPAN_BITS - profrt_shadow.grain_bits);
}

static size_t leaf_size(void)
{
    return sizeof(struct leaf) + entries_in_leaf() * sizeof(struct block);
}

/* A huge page would take 2 MB for each large block's one entry. */
static void *sparse_pages(size_t size)
{
    void *pages = pages_new(size);
    if (pages)
        madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}

bool profrt_shadow_start(unsigned grain_bits)
{
    profrt_shadow.grain_bits = grain_bits;
    return (profrt_shadow.leaves = sparse_pages(sizeof(void *) << (ADDRESS_BITS - SPAN_BITS)));
}

struct leaf *profrt_shadow_add_leaf(uintptr_t address)
{
    static bool has_failed;
    struct leaf *_Atomic *slot = shadow_leaf(address);
    if (has_failed)
        return NULL;
    profrt_lock();
    if (!*slot && !has_failed) {
        struct known_leaf *known = profrt_allocate(sizeof *known);
        struct leaf *leaf = known ? sparse_pages(leaf_size()) : NULL;
        if (leaf) {
            *slot = leaf;
            *known = (struct known_leaf){slot, known_leaves};
            known_leaves = known;
        } else {
            has_failed = true;
            profrt_warn("there is no room to track more of the heap, so its figures are partial");
        }
    }
    profrt_unlock();
    return *slot;
}

void profrt_shadow_clear(void)
{
    for (const struct known_leaf *known = known_leaves; known; known = known->next)
        madvise(*known->slot, leaf_size(), MADV_DONTNEED);
}

uint64_t profrt_shadow_bytes(int page_map)
{
    uint64_t bytes = 0;
    for (const struct known_leaf *known = known_leaves; known; known = known->next)
        bytes += profrt_touched_bytes(page_map, (uintptr_t)*known->slot, leaf_size());
    return bytes;
}

void profrt_shadow_visit(enum group_use least, void (*visit)(uintptr_t address, struct block block))
{
    for (const struct known_leaf *known = known_leaves; known; known = known->next) {
        const struct leaf *leaf = *known->slot;
        uintptr_t base = (uintptr_t)(known->slot - profrt_shadow.leaves) << SPAN_BITS;
        for (size_t group = 0; group < entries_in_leaf() >> GROUP_BITS; group++) {
            if (leaf->use[group] < least)
                continue;
            for (size_t i = group << GROUP_BITS; i < (group + 1) << GROUP_BITS; i++) {
                struct block block = leaf->blocks[i];
                if (block.site)
                    visit(base + (i << profrt_shadow.grain_bits), block);
            }
        }
    }
}
