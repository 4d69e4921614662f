/* A thread's calling-context tree.

   Nodes hold exclusive amounts only: whenever a timed call begins or ends, what has passed since
   the last such moment goes to the current node. Inclusive amounts are sums over subtrees, so no
   timer is ever "open", and longjmp, exit and snapshots have nothing to unwind.

   Recursion folds. A call of a routine that is already on the path goes to a recursive node, a
   child of the deepest node that is not recursive, with one such node for each caller and callee.
   A subtree is then exactly the time of its routine's outermost call, and a path is never longer
   than twice the number of distinct routines. */
#pragma once

#include <stdint.h>

#include "runtime/core/region.h"
#include "runtime/format/format.h"
#include "runtime/probe/probe.h"

struct prof_thread;

/* Of ticks, or of a counter. `open` may include the time of untimed callees; see estimate.c. */
struct prof_amount {
    int64_t open, settled;
};

struct prof_node {
    struct __prof_node head;
    uint64_t key;
    struct prof_region *region;
    struct prof_node *parent;
    struct prof_thread *thread;
    struct prof_node *_Atomic next;   /* in order of creation, so parents come first */
    const struct prof_region *caller; /* of a recursive node, whose parent need not be its caller */
    const struct prof_node *leap;     /* an ancestor by which to climb quickly, or NULL */
    struct prof_node *same_region;    /* links the thread's nodes of one region */
    struct prof_node *next_armed;     /* see arming.h */
    union {
        int64_t reviewed_ticks; /* of a timed node: its ticks at the last review */
        uint64_t timed_calls;   /* of an untimed node: the calls before it became one */
    };
    int64_t seen; /* ticks for which the watcher found it current */
    uint32_t index, depth;
    uint32_t child_count : 24;
    uint32_t flags : 8;           /* enum node_flag */
    struct prof_amount amounts[]; /* one for each metric, ticks first */
};

/* Fills the empty slots of child tables, and is current until a thread's first probe. Its key
   matches no site, so both cases fail a test that entry makes anyway. */
extern struct prof_node profrt_no_node;

static inline struct prof_node *profrt_current_node(void)
{
    return (struct prof_node *)__prof_current;
}

/* The child for a key, or profrt_no_node. */
static inline struct prof_node *profrt_tree_find(const struct prof_node *parent, uint64_t key)
{
    unsigned long mask = parent->head.__mask;
    struct __prof_node **children = parent->head.__children;
    for (unsigned long at = key;; at++) {
        struct prof_node *child = (struct prof_node *)children[at & mask];
        if (child->key == key || child == &profrt_no_node)
            return child;
    }
}

static inline struct __prof_shortcut *profrt_shortcut(struct prof_node *parent, uint64_t key)
{
    return &parent->head.__shortcuts[key % PROF_SHORTCUTS];
}

static inline struct prof_node *profrt_shortcut_target(const struct prof_node *parent,
                                                       const struct __prof_shortcut *shortcut)
{
    return (struct prof_node *)((intptr_t)parent +
                                (intptr_t)sizeof(unsigned long) * shortcut->__distance);
}

/* Is `ancestor` the node itself, or above it? It takes a logarithm of the depth. */
static inline bool profrt_tree_is_within(const struct prof_node *node,
                                         const struct prof_node *ancestor)
{
    while (node && node->index > ancestor->index)
        node = node->leap && node->leap->index >= ancestor->index ? node->leap : node->parent;
    return node == ancestor;
}

/* Gives an untimed child the first slot that a lookup tries, which is all that Fortran's inlined
   probe does. It may not, if the parent has very many children. */
void profrt_tree_favour(struct prof_node *parent, const struct prof_node *child);

/* The node for a call of `region`, under `key`, from a node of the calling thread. Made if need
   be; NULL when memory has run out. */
struct prof_node *profrt_tree_child(struct prof_node *parent, uint64_t key,
                                    struct prof_region *region);

/* The calling thread's node for the same path as another thread's node. Counts no call. */
struct prof_node *profrt_tree_mirror(struct prof_thread *thread, const struct prof_node *foreign);

struct prof_node *profrt_tree_new_root(struct prof_thread *thread, struct prof_region *region);

#define FOR_EACH_NODE(node, thread) \
    for (struct prof_node *node = (thread)->root; node; (node) = (node)->next)
