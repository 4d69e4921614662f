/* One thread's sampled stacks, merged into a tree under each path of the probes. Memory depends on
   how many different stacks there are, up to a cap, and not on the length of the run. */
#pragma once

#include "runtime/sampling/unwind.h"
#include "runtime/system/arena.h"

struct stack_node {
    _Alignas(16) struct stack_node *_Atomic next; /* in order of creation, so parents come first */
    struct stack_node *parent, *same_bucket;
    uintptr_t address;
    uint32_t type; /* enum stack_node_type */
    uint32_t index;
    uint64_t count;
    int64_t running, in_kernel, blocked; /* nanoseconds */
    int64_t counts[];                    /* by metric, if there are counters */
};

/* Starts zeroed. It has one writer at a time, and may be encoded meanwhile. */
struct stack_tree {
    struct stack_node *_Atomic first, *last;
    struct stack_node **buckets;
    size_t count, bucket_count;
    bool is_of_events; /* such trees have a cap of their own, so they take no room from samples */
    struct prof_arena arena;
    uint16_t frame_by_hash[2 * MOST_FRAMES]; /* room for folding recursion */
};

/* The node to charge a sample to; NULL when memory has run out. Changes the stack. */
struct stack_node *stack_tree_find(struct stack_tree *tree, uint32_t probe, struct stack *stack);

void stack_tree_encode(const struct stack_tree *tree, uint32_t metric_mask, struct writer *out);

/* In the child of a fork, which drops every tree. */
void stack_trees_forked(void);
