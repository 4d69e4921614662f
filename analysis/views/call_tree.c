/* pprof --tree */
#include "analysis/analyses/merge.h"
#include "analysis/views/view.h"

enum {
    DEEPEST_INDENT = 40
};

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

static void print_node(const struct report *report, const struct profile *profile, uint32_t index,
                       int depth)
{
    const struct run *run = report->run;
    const struct node *node = &profile->nodes.items[index];
    const struct amount *amount = &node_amounts(profile, index)[report->metric];
    double whole = node_amounts(profile, 0)[report->metric].inclusive;
    printf("%5.1f%% %12s", whole > 0 ? 100 * amount->inclusive / whole : 0,
           as_amount(run, report->metric, amount->inclusive).text);
    printf(" %12s %15s  ", as_amount(run, report->metric, amount->exclusive).text,
           node->calls ? with_commas((double)node->calls).text : "-");
    printf("%*s", 2 * (depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT), "");
    if (depth > DEEPEST_INDENT)
        printf("(%d) ", depth);
    print_region(run, node->region, report->shows_locations);
    if (node->flags & NODE_RECURSIVE) {
        fputs(" [recursive, from ", stdout);
        print_region(run, node->caller, false);
        putchar(']');
    }
    puts(figure_mark(figure_flags_of(node->flags)));
}

static void print_tree(const struct report *report, const char *value)
{
    (void)value;
    struct profile profile = merge_threads(report->run, &report->threads);
    if (!profile.nodes.count)
        puts("This profile has no call paths.");
    else
        printf("CALL TREE%s:\n%6s %12s %12s %15s  Name\n",
               report->threads.count > 1 ? ", summed over threads" : "", "Share", "Inclusive",
               "Exclusive", "Calls");
    struct family *families = order_children(&profile, report->metric);
    size_t used, shown = 0;
    double smallest = smallest_shown(&profile, report->metric, report->row_limit, &used);
    int depth = 0;
    bool has_uncounted = false;
    for (uint32_t node = profile.nodes.count ? 0 : NONE;
         node != NONE && shown < report->row_limit;) {
        if (is_used(&profile, node) &&
            node_amounts(&profile, node)[report->metric].inclusive >= smallest) {
            print_node(report, &profile, node, depth);
            shown++;
            has_uncounted |= !profile.nodes.items[node].calls;
        }
        if (families[node].first_child != NONE) {
            node = families[node].first_child;
            depth++;
            continue;
        }
        for (; node != NONE && families[node].next_sibling == NONE; depth--)
            node = profile.nodes.items[node].parent;
        node = node == NONE ? NONE : families[node].next_sibling;
    }
    print_left_out(shown, used);
    if (has_uncounted)
        explain_uncounted(report->run);
    free(families);
    profile_free(&profile);
}

static const struct view tree_view = {"tree", NULL, "the call tree", print_tree};
REGISTER(view, tree_view);
