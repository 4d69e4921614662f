#include "analysis/analyses/tree_outline.h"

struct family {
    uint32_t first_child, next_sibling; /* NONE ends a list */
};

struct ranked_node {
    double inclusive;
    uint32_t node;
};

static int by_inclusive(const void *left, const void *right)
{
    const struct ranked_node *a = left, *b = right;
    return a->inclusive != b->inclusive ? COMPARE(a->inclusive, b->inclusive)
                                        : COMPARE(b->node, a->node);
}

static struct family *order_children(const struct profile *profile, size_t metric)
{
    struct family *families = NEW_ARRAY(struct family, profile->nodes.count);
    LIST_OF(struct ranked_node) ranked = {0};
    for (uint32_t i = 0; i < profile->nodes.count; i++) {
        families[i] = (struct family){NONE, NONE};
        if (i)
            APPEND(ranked, (struct ranked_node){node_amounts(profile, i)[metric].inclusive, i});
    }
    SORT(ranked, by_inclusive);
    FOR_EACH (each, ranked) {
        struct family *parent = &families[profile->nodes.items[each->node].parent];
        families[each->node].next_sibling = parent->first_child;
        parent->first_child = each->node;
    }
    free(ranked.items);
    return families;
}

static int descending(const void *left, const void *right)
{
    return COMPARE(*(const double *)right, *(const double *)left);
}

static bool is_used(const struct profile *profile, size_t node)
{
    return profile->nodes.items[node].calls || node_amounts(profile, node)[0].inclusive > 0;
}

/* The least inclusive amount among the largest `limit`. A parent is never less than its child. */
static double smallest_shown(const struct profile *profile, size_t metric, size_t limit,
                             size_t *used)
{
    LIST_OF(double) amounts = {0};
    for (size_t i = 0; i < profile->nodes.count; i++)
        if (is_used(profile, i))
            APPEND(amounts, node_amounts(profile, i)[metric].inclusive);
    SORT(amounts, descending);
    *used = amounts.count;
    double smallest = limit < amounts.count ? amounts.items[limit - 1] : 0;
    free(amounts.items);
    return smallest;
}

struct tree_outline tree_outline_of(const struct profile *profile, size_t metric, size_t most)
{
    struct tree_outline outline = {0};
    struct family *families = order_children(profile, metric);
    double smallest = smallest_shown(profile, metric, most, &outline.path_count);
    int depth = 0;
    for (uint32_t node = profile->nodes.count ? 0 : NONE;
         node != NONE && outline.lines.count < most;) {
        if (is_used(profile, node) && node_amounts(profile, node)[metric].inclusive >= smallest)
            APPEND(outline.lines, (struct outline_line){node, depth});
        if (families[node].first_child != NONE) {
            node = families[node].first_child;
            depth++;
            continue;
        }
        for (; node != NONE && families[node].next_sibling == NONE; depth--)
            node = profile->nodes.items[node].parent;
        node = node == NONE ? NONE : families[node].next_sibling;
    }
    free(families);
    return outline;
}
