#include "analysis/analyses/call_graph.h"

#include <math.h>

static int by_inclusive(const void *left, const void *right)
{
    const struct edge *a = left, *b = right;
    return a->amount.inclusive != b->amount.inclusive
               ? COMPARE(b->amount.inclusive, a->amount.inclusive)
               : COMPARE(b->calls, a->calls);
}

edge_list call_graph(const struct profile *profile, size_t metric)
{
    edge_list edges = {0};
    struct index by_pair = {0};
    for (size_t i = 1; i < profile->nodes.count; i++) {
        const struct node *node = &profile->nodes.items[i];
        const struct amount *amount = &node_amounts(profile, i)[metric];
        if (!node->calls && amount->inclusive == 0)
            continue;
        uint32_t position =
            index_add(&by_pair, (uint64_t)node->caller << 32 | node->region, edges.count);
        struct edge *edge =
            position < edges.count
                ? &edges.items[position]
                : APPEND(edges, (struct edge){.caller = node->caller, .callee = node->region});
        edge->flags |= figure_flags_of(node->flags);
        edge->calls += node->calls;
        edge->amount.exclusive += amount->exclusive;
        edge->amount.inclusive += amount->inclusive;
        edge->is_recursive |= node->flags & NODE_RECURSIVE;
    }
    FOR_EACH (edge, edges) {
        const struct row *callee = profile_find_row(profile, edge->callee);
        if (callee && edge->is_recursive)
            edge->amount.inclusive =
                fmin(edge->amount.inclusive, row_amounts(profile, callee)[metric].inclusive);
    }
    index_free(&by_pair);
    SORT(edges, by_inclusive);
    return edges;
}
