/* pprof --tree */
#include "analysis/analyses/merge.h"
#include "analysis/analyses/tree_outline.h"
#include "analysis/views/view.h"

enum {
    DEEPEST_INDENT = 40
};

static void print_node(const struct report *report, const struct profile *profile, uint32_t index,
                       int depth)
{
    const struct run *run = report->run;
    const struct node *node = &profile->nodes.items[index];
    const struct amount *amount = &node_amounts(profile, index)[report->metric];
    double whole = node_amounts(profile, 0)[report->metric].inclusive;
    printf("%5.1f%% %12s", 100 * share_of(amount->inclusive, whole),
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
    struct tree_outline outline = tree_outline_of(&profile, report->metric, report->row_limit);
    bool has_uncounted = false;
    FOR_EACH (line, outline.lines) {
        print_node(report, &profile, line->node, line->depth);
        has_uncounted |= !profile.nodes.items[line->node].calls;
    }
    print_left_out(outline.lines.count, outline.path_count);
    if (has_uncounted)
        explain_uncounted(report->run);
    free(outline.lines.items);
    profile_free(&profile);
}

static const struct view tree_view = {"tree", NULL, "the call tree", print_tree,
                                      .follows_metric = true};
REGISTER(view, tree_view);
