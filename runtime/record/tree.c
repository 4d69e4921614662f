#include "runtime/record/tree.h"

#include <stdatomic.h>

#include "runtime/record/metric_list.h"
#include "runtime/record/record.h"
#include "runtime/record/settings.h"
#include "runtime/system/lock.h"

static struct prof_node *no_children[1] = {&profrt_no_node};
struct prof_node profrt_no_node = {.children = no_children};
__thread struct prof_node *volatile profrt_current = &profrt_no_node;

static atomic_size_t tree_bytes;

static void *allocate(struct prof_thread *thread, size_t size)
{
    atomic_fetch_add_explicit(&tree_bytes, size, memory_order_relaxed);
    return profrt_arena_allocate(&thread->arena, size);
}

/* The limit is an integer, because this runs with the program's floating-point traps. */
static bool tree_is_full(void)
{
    return tree_bytes >= profrt_settings.tree_limit_bytes;
}

/* Two leaps of one length, and the step to them, make the next longer one: 1, 3, 7, 15 and so on.
 */
static const struct prof_node *leap_below(const struct prof_node *parent)
{
    const struct prof_node *first = parent->leap, *second = first ? first->leap : NULL;
    return second && parent->depth - first->depth == first->depth - second->depth ? second : parent;
}

static struct prof_node *new_node(struct prof_thread *thread, struct prof_node *parent,
                                  uint64_t key, struct prof_region *region, unsigned flags,
                                  const struct prof_region *caller)
{
    struct prof_node *node =
        allocate(thread, sizeof *node + profrt_metrics.count * sizeof *node->amounts);
    if (!node)
        return NULL;
    node->children = no_children;
    node->key = key;
    node->region = region;
    node->parent = parent;
    node->thread = thread;
    node->flags = flags;
    node->caller = caller;
    if (parent && !(flags & NODE_FOLDED)) { /* whose ancestors change */
        node->depth = parent->depth + 1;
        node->leap = leap_below(parent);
    }
    if (thread->newest_node) {
        node->index = thread->newest_node->index + 1;
        atomic_store_explicit(&thread->newest_node->next, node, memory_order_release);
    }
    return thread->newest_node = node;
}

struct prof_node *profrt_tree_new_root(struct prof_thread *thread, struct prof_region *region)
{
    return new_node(thread, NULL, region->key, region, 0, NULL);
}

static void place(struct prof_node **table, size_t mask, struct prof_node *child)
{
    size_t at = child->key & mask;
    while (table[at] != &profrt_no_node)
        at = (at + 1) & mask;
    table[at] = child;
}

static bool rebuild_table(struct prof_node *parent, size_t size)
{
    struct prof_node **table = allocate(parent->thread, size * sizeof(void *));
    if (!table)
        return false;
    for (size_t i = 0; i < size; i++)
        table[i] = &profrt_no_node;
    for (size_t i = 0; i <= parent->child_mask; i++)
        if (parent->children[i] != &profrt_no_node)
            place(table, size - 1, parent->children[i]);
    parent->children = table;
    parent->child_mask = size - 1;
    return true;
}

static bool link_child(struct prof_node *parent, struct prof_node *child)
{
    size_t size = parent->child_mask + 1;
    if (2 * (parent->child_count + (size_t)1) > size && !rebuild_table(parent, 4 * size))
        return false;
    place(parent->children, parent->child_mask, child);
    parent->child_count++;
    return true;
}

/* Either the path or the list of the region's nodes may be long, so the shorter one decides. */
static bool is_on_path(const struct prof_node *end, const struct prof_region *region)
{
    const struct prof_node *alike = profrt_map_find(&end->thread->nodes_by_region, region->key);
    for (const struct prof_node *above = end; above && alike;
         above = above->parent, alike = alike->same_region)
        if (above->region == region || profrt_tree_is_within(end, alike))
            return true;
    return false;
}

static struct prof_node *new_plain_node(struct prof_node *parent, uint64_t key,
                                        struct prof_region *region)
{
    struct prof_map *by_region = &parent->thread->nodes_by_region;
    struct prof_node *first = profrt_map_find(by_region, region->key);
    struct prof_node *node = new_node(parent->thread, parent, key, region, 0, NULL);
    if (node && first) {
        node->same_region = first->same_region;
        first->same_region = node;
    }
    return node && (first || profrt_map_add(by_region, region->key, node)) ? node : NULL;
}

static struct prof_node *node_for_call(struct prof_node *caller, uint64_t key,
                                       struct prof_region *region)
{
    struct prof_thread *thread = caller->thread;
    bool recurs = is_on_path(caller, region);
    if (!recurs && !(caller->flags & NODE_RECURSIVE))
        return new_plain_node(caller, key, region);
    /* All of an anchor's nodes for one routine share their callees, or paths would multiply. */
    struct prof_node *anchor = caller->flags & NODE_RECURSIVE ? caller->parent : caller;
    uint64_t identity = profrt_pair_key(anchor->index, profrt_pair_key(caller->region->key, key));
    struct prof_node *node = profrt_map_find(&thread->recursive_nodes, identity);
    if (node)
        return node;
    node = recurs ? new_node(thread, anchor, key, region, NODE_RECURSIVE, caller->region)
                  : new_plain_node(caller, key, region);
    if (node)
        profrt_map_add(&thread->recursive_nodes, identity, node);
    return node;
}

static struct prof_node *common_ancestor(struct prof_node *a, struct prof_node *b)
{
    while (a != b) {
        if (a->index > b->index)
            a = a->parent;
        else
            b = b->parent;
    }
    return a;
}

/* Once the tree is full, new paths end in one node for each routine, in a bucket. The bucket hangs
   below all that every such path shares, so the inclusive amounts up there stay right. */
static struct prof_node *folded_node(struct prof_node *caller, uint64_t key,
                                     struct prof_region *region)
{
    struct prof_thread *thread = caller->thread;
    struct prof_node *bucket = thread->bucket;
    struct prof_node *node = bucket ? profrt_tree_find(bucket, key) : &profrt_no_node;
    if (node == &profrt_no_node) {
        profrt_begin_work();
        if (!thread->bucket) {
            struct prof_region *name = profrt_named_region(KIND_FOLDED, "(folded paths)");
            thread->bucket =
                name ? new_node(thread, caller, name->key, name, NODE_FOLDED, NULL) : NULL;
        }
        bucket = thread->bucket;
        node = bucket ? new_node(thread, bucket, key, region, NODE_FOLDED, NULL) : NULL;
        if (node && !link_child(bucket, node))
            node = NULL;
        profrt_end_work();
    }
    if (node && !(caller->flags & NODE_FOLDED) && bucket->parent != caller)
        bucket->parent = common_ancestor(bucket->parent, caller);
    return node;
}

struct prof_node *profrt_tree_child(struct prof_node *parent, uint64_t key,
                                    struct prof_region *region)
{
    struct prof_node *child = profrt_tree_find(parent, key);
    if (child != &profrt_no_node)
        return child;
    if (tree_is_full())
        return folded_node(parent, key, region);
    profrt_begin_work();
    child = profrt_tree_find(parent, key); /* a signal handler may have made it just now */
    if (child == &profrt_no_node) {
        child = node_for_call(parent, key, region);
        if (child && !link_child(parent, child))
            child = NULL;
    }
    profrt_end_work();
    return child;
}

struct prof_node *profrt_tree_mirror(struct prof_thread *thread, const struct prof_node *foreign)
{
    if (foreign->thread == thread)
        return (struct prof_node *)foreign;
    if (!foreign->parent || foreign->region->kind == KIND_FOLDED)
        return thread->root;
    struct prof_node *parent = profrt_tree_mirror(thread, foreign->parent);
    struct prof_node *node = profrt_tree_child(parent, foreign->key, foreign->region);
    return node ? node : parent;
}
