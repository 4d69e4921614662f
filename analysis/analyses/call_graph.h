/* Who calls a region, and what it calls. */
#pragma once

#include "analysis/model/profile.h"

struct edge {
    uint32_t caller, callee; /* regions */
    uint32_t flags;          /* enum figure_flag */
    uint64_t calls;
    struct amount amount; /* of the callee, in those calls */
    /* Some were inner calls of a recursion. `inclusive` is then approximate, and overlaps that of
       the outer call. */
    bool is_recursive;
};

typedef LIST_OF(struct edge) edge_list;

/* Every pair of caller and callee in a tree, from the largest inclusive amount down. */
edge_list call_graph(const struct profile *profile, size_t metric);
