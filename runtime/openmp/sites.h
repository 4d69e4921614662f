/* A site is a construct at an address. Its file and line are found after the run. */
#pragma once

#include "runtime/core/thread.h"
#include "runtime/format/constructs.h"
#include "runtime/system/module.h"

struct omp_site {
    struct omp_site *_Atomic next;
    struct prof_region *region;
    const struct prof_module *module; /* or NULL */
    const void *address;
    const struct prof_region
        *outer; /* the routine, region or task that first reached it, or NULL */
};

extern struct omp_site *_Atomic profomp_sites; /* in the order reached */

/* The addresses come from OMPT, and not from libgomp. */
extern bool profomp_is_reported;

enum {
    CONSTRUCT_SHIFT = 56,
    CONSTRUCT_MASK = 31
};
_Static_assert((int)CONSTRUCT_COUNT <= CONSTRUCT_MASK, "a key has five bits for the construct");

/* A key tells its construct, so a node does too. */
static inline uint64_t profomp_site_key(enum construct construct, const void *address)
{
    uint64_t hash = site_finish_key((uintptr_t)address * CONSTRUCT_COUNT + construct);
    return (hash & ~((uint64_t)CONSTRUCT_MASK << CONSTRUCT_SHIFT)) | (uint64_t)construct
                                                                         << CONSTRUCT_SHIFT;
}

static inline bool profomp_node_is(const struct prof_node *node, enum construct construct)
{
    return (node->key >> CONSTRUCT_SHIFT & CONSTRUCT_MASK) == construct &&
           node->region->kind == construct_kind(construct);
}

/* NULL if the construct is excluded, or memory has run out. */
struct prof_node *profomp_new_child(struct prof_node *parent, enum construct construct,
                                    const void *address);

static inline struct prof_node *profomp_child(struct prof_node *parent, enum construct construct,
                                              const void *address)
{
    struct prof_node *child = profrt_tree_find(parent, profomp_site_key(construct, address));
    return LIKELY(child != &profrt_no_node) ? child : profomp_new_child(parent, construct, address);
}
