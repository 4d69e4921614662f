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

#include "runtime/format/format.h"
#include "runtime/record/region.h"

struct prof_thread;

/* A flag of the runtime's own, never stored: each call of the node goes to its thread's note_call.
 */
#define NODE_WATCHED 0x100U

struct prof_node {
    uint64_t key;
    struct prof_thread *thread;
    uint64_t calls;
    /* A signal handler may enlarge the table, so the mask is read before it. */
    volatile size_t child_mask;
    struct prof_node **volatile children;
    uintptr_t stack; /* the stack pointer of its latest call, if a compiled probe made that */
    uint32_t index, depth, child_count;
    uint32_t flags; /* enum node_flag */

    struct prof_region *region;
    struct prof_node *parent;
    struct prof_node *_Atomic next;   /* in order of creation, so parents come first */
    const struct prof_region *caller; /* of a recursive node, whose parent need not be its caller */
    const struct prof_node *leap;     /* an ancestor by which to climb quickly, or NULL */
    struct prof_node *same_region;    /* links the thread's nodes of one region */
    int64_t reviewed_ticks; /* its ticks at the last review, which may have ended its timing */
    uint64_t timed_calls;   /* of an untimed node: the calls before it became one */
    int64_t watched_ticks;  /* for whoever watches it */
    /* One for each metric, ticks first. They include what untimed callees took. */
    int64_t amounts[];
};

/* Fills the empty slots of child tables, and is current until a thread's first probe. Its key
   matches no site, so both cases fail a test that entry makes anyway. */
extern struct prof_node profrt_no_node;

extern __thread struct prof_node *volatile profrt_current;

static inline struct prof_node *profrt_current_node(void)
{
    return profrt_current;
}

/* The child for a key, or profrt_no_node. */
static inline struct prof_node *profrt_tree_find(const struct prof_node *parent, uint64_t key)
{
    size_t mask = parent->child_mask;
    struct prof_node **children = parent->children;
    for (size_t at = key;; at++) {
        struct prof_node *child = children[at & mask];
        if (child->key == key || child == &profrt_no_node)
            return child;
    }
}

/* Is `ancestor` the node itself, or above it? It takes a logarithm of the depth. */
static inline bool profrt_tree_is_within(const struct prof_node *node,
                                         const struct prof_node *ancestor)
{
    while (node && node->index > ancestor->index)
        node = node->leap && node->leap->index >= ancestor->index ? node->leap : node->parent;
    return node == ancestor;
}

/* The node for a call of `region`, under `key`, from a node of the calling thread. Made if need
   be; NULL when memory has run out. */
struct prof_node *profrt_tree_child(struct prof_node *parent, uint64_t key,
                                    struct prof_region *region);

/* The calling thread's node for the same path as another thread's node. Counts no call. */
struct prof_node *profrt_tree_mirror(struct prof_thread *thread, const struct prof_node *foreign);

struct prof_node *profrt_tree_new_root(struct prof_thread *thread, struct prof_region *region);

#define FOR_EACH_NODE(node, thread) \
    for (struct prof_node *node = (thread)->root; node; (node) = (node)->next)
