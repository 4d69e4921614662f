/* The flat profile, call tree and call graph, of all threads together and of each detailed one.
   Each is an object of columns, and an amount has a column for each metric. */
#include <math.h>

#include "analysis/analyses/call_graph.h"
#include "analysis/html/page.h"
#include "analysis/support/text.h"

enum {
    MOST_PATHS = 20000 /* and as many pairs of caller and callee */
};

size_t profile_figure_count(const struct profile *profile)
{
    size_t paths = profile->nodes.count < MOST_PATHS ? profile->nodes.count : MOST_PATHS;
    return profile->rows.count * (3 + 2 * profile->metric_count) +
           paths * (4 + 9 * profile->metric_count);
}

static json_t *rows_json(const struct run *run, const struct profile *profile)
{
    return JSON_OF(
        {"region", JSON_COLUMN(row, profile->rows, row->region)},
        {"flags", JSON_COLUMN(row, profile->rows, row->flags)},
        {"calls", JSON_COLUMN(row, profile->rows, row->calls)},
        {"exclusive",
         JSON_BY_METRIC(m, run,
                        JSON_COLUMN(row, profile->rows, row_amounts(profile, row)[m].exclusive))},
        {"inclusive",
         JSON_BY_METRIC(m, run,
                        JSON_COLUMN(row, profile->rows, row_amounts(profile, row)[m].inclusive))});
}

/* A node's width in a flame graph is the sum of the exclusive amounts under it. That is its
   inclusive amount, except in a foreign profile, where children can exceed their parent. */
static double *widths_of(const struct profile *profile)
{
    size_t metrics = profile->metric_count;
    double *widths = NEW_ARRAY(double, profile->nodes.count *metrics);
    for (size_t node = profile->nodes.count; node--;) {
        for (size_t m = 0; m < metrics; m++) {
            widths[node * metrics + m] += fmax(0, node_amounts(profile, node)[m].exclusive);
            if (node)
                widths[profile->nodes.items[node].parent * metrics + m] +=
                    widths[node * metrics + m];
        }
    }
    return widths;
}

struct path {
    uint32_t node;
    double share; /* its largest, over the metrics */
};
typedef LIST_OF(struct path) path_choice;

static int by_node(const void *left, const void *right)
{
    return COMPARE(((const struct path *)left)->node, ((const struct path *)right)->node);
}

static int by_share(const void *left, const void *right)
{
    const struct path *a = left, *b = right;
    return a->share != b->share ? COMPARE(b->share, a->share) : by_node(a, b);
}

/* A parent is no narrower than its child and comes before it, so the widest paths form a tree. */
static path_choice widest_paths(const struct profile *profile, const double *widths)
{
    path_choice paths = {0};
    for (uint32_t node = 0; node < profile->nodes.count; node++) {
        double share = 0;
        for (size_t m = 0; m < profile->metric_count; m++)
            share = fmax(share, widths[node * profile->metric_count + m] / widths[m]);
        APPEND(paths, (struct path){node, share});
    }
    if (paths.count > MOST_PATHS) {
        SORT(paths, by_share);
        paths.count = MOST_PATHS;
        SORT(paths, by_node);
    }
    return paths;
}

static json_t *tree_json(const struct run *run, const struct profile *profile)
{
    const struct node *nodes = profile->nodes.items;
    double *widths = widths_of(profile);
    path_choice paths = widest_paths(profile, widths);
    uint32_t *places = NEW_ARRAY(uint32_t, profile->nodes.count);
    FOR_EACH (path, paths)
        places[path->node] = (uint32_t)(path - paths.items);
    json_t *tree = JSON_OF(
        {"parent",
         JSON_EACH(path, paths,
                   path->node ? json_integer(places[nodes[path->node].parent]) : json_null())},
        {"region", JSON_COLUMN(path, paths, nodes[path->node].region)},
        {"flags", JSON_COLUMN(path, paths, figure_flags_of(nodes[path->node].flags))},
        {"calls", JSON_COLUMN(path, paths, nodes[path->node].calls)},
        {"exclusive",
         JSON_BY_METRIC(m, run,
                        JSON_COLUMN(path, paths, node_amounts(profile, path->node)[m].exclusive))},
        {"inclusive",
         JSON_BY_METRIC(m, run,
                        JSON_COLUMN(path, paths, node_amounts(profile, path->node)[m].inclusive))},
        {"width",
         JSON_BY_METRIC(m, run,
                        JSON_COLUMN(path, paths, widths[path->node * profile->metric_count + m]))});
    free(places);
    free(paths.items);
    free(widths);
    return tree;
}

static json_t *edges_json(const struct profile *profile, size_t metric)
{
    edge_list all = call_graph(profile, metric), edges = FIRST_OF(all, MOST_PATHS);
    json_t *columns = JSON_OF({"caller", JSON_COLUMN(edge, edges, edge->caller)},
                              {"region", JSON_COLUMN(edge, edges, edge->callee)},
                              {"flags", JSON_COLUMN(edge, edges, edge->flags)},
                              {"calls", JSON_COLUMN(edge, edges, edge->calls)},
                              {"exclusive", JSON_COLUMN(edge, edges, edge->amount.exclusive)},
                              {"inclusive", JSON_COLUMN(edge, edges, edge->amount.inclusive)},
                              {"recursive", JSON_COLUMN(edge, edges, edge->is_recursive)});
    free(all.items);
    return columns;
}

static json_t *scope_json(struct page *page, const struct page_scope *scope)
{
    struct run *run = page->run;
    struct profile own = {0};
    const struct profile *profile = scope->is_all ? &page->merged : &own;
    uint32_t measured = 0;
    FOR_EACH (thread, scope->threads)
        measured |= (*thread)->metric_mask;
    if (!scope->is_all)
        profile_load(&own, run, scope->threads.items[0]);
    json_t *figures = JSON_OF({"measured", JSON_BY_METRIC(m, run, json_boolean(measured >> m & 1))},
                              {"rows", rows_json(run, profile)}, {"tree", tree_json(run, profile)},
                              {"edges", JSON_BY_METRIC(m, run, edges_json(profile, m))});
    profile_free(&own);
    return figures;
}

static json_t *gather_profiles(struct page *page)
{
    static const char *const views[] = {"flame", "tree", "graph"};
    for (size_t i = 0; page->merged.nodes.count > MOST_PATHS && i < COUNT_OF(views); i++)
        page_note(page, views[i],
                  format_text("Of %s call paths, the largest %s are shown. The others still count "
                              "in their callers' inclusive figures.",
                              with_commas((double)page->merged.nodes.count).text,
                              with_commas(MOST_PATHS).text));
    return page_by_scope(page, scope_json);
}

static const struct page_section profiles = {"profiles", gather_profiles};
REGISTER(page_section, profiles);
