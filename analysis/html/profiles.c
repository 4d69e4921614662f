/* The flat profile, call tree and call graph, of all threads together and of each detailed one.
   Each is an object of columns, and an amount has a column for each metric. */
#include <math.h>

#include "analysis/analyses/call_graph.h"
#include "analysis/html/page.h"
#include "analysis/html/routine_choice.h"
#include "analysis/support/text.h"

/* Of the working threads' whole. */
static json_t *shares_json(const struct survey *survey, const struct routine_choice *choice,
                           size_t metric)
{
    double whole = whole_amount(survey, metric);
    return JSON_OF({"exclusive",
                    JSON_COLUMN(row, choice->kept,
                                working_amount(survey, (*row)->region, metric).exclusive / whole)},
                   {"inclusive",
                    JSON_COLUMN(row, choice->kept,
                                working_amount(survey, (*row)->region, metric).inclusive / whole)});
}

static json_t *rows_json(struct page *page, const struct profile *profile,
                         const struct routine_choice *choice)
{
    const struct run *run = page->run;
    return JSON_OF(
        {"region", JSON_REGIONS(page, row, choice->kept, (*row)->region)},
        {"flags", JSON_COLUMN(row, choice->kept, (*row)->flags)},
        {"calls", JSON_COLUMN(row, choice->kept, (*row)->calls)},
        {"exclusive",
         JSON_BY_METRIC(m, run,
                        JSON_COLUMN(row, choice->kept, row_amounts(profile, *row)[m].exclusive))},
        {"inclusive",
         JSON_BY_METRIC(m, run,
                        JSON_COLUMN(row, choice->kept, row_amounts(profile, *row)[m].inclusive))});
}

struct file_sum {
    const char *file;
    double exclusive[MAX_RUN_METRICS];
};

/* The routines without a row, added up by file, so that the page's sums stay whole. The files in
 which no routine has a row are taken together, as one without a name. */
static json_t *rest_json(const struct run *run, const struct profile *profile,
                         const struct routine_choice *choice)
{
    LIST_OF(struct file_sum) sums = {0};
    struct index by_file = {0}, with_rows = {0};
    FOR_EACH (row, choice->kept)
        index_add(&with_rows, hash_text(1, run->regions.items[(*row)->region].file), 0);
    FOR_EACH (row, choice->left_out) {
        const char *file = run->regions.items[(*row)->region].file;
        file = index_find(&with_rows, hash_text(1, file)) == NONE ? "" : relative_to_run(run, file);
        uint32_t at = index_add(&by_file, hash_text(1, file), sums.count);
        struct file_sum *sum =
            at < sums.count ? &sums.items[at] : APPEND(sums, (struct file_sum){.file = file});
        for (size_t m = 0; m < profile->metric_count; m++)
            sum->exclusive[m] += row_amounts(profile, *row)[m].exclusive;
    }
    json_t *json =
        JSON_OF({"count", json_figure((double)choice->left_out.count)},
                {"file", JSON_EACH(sum, sums, json_text(sum->file))},
                {"exclusive", JSON_BY_METRIC(m, run, JSON_COLUMN(sum, sums, sum->exclusive[m]))});
    index_free(&by_file);
    index_free(&with_rows);
    free(sums.items);
    return json;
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
    size_t most = most_profile_rows(profile->metric_count);
    if (paths.count > most) {
        SORT(paths, by_share);
        paths.count = most;
        SORT(paths, by_node);
    }
    return paths;
}

static json_t *tree_json(struct page *page, const struct profile *profile)
{
    const struct run *run = page->run;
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
        {"region", JSON_REGIONS(page, path, paths, nodes[path->node].region)},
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

static json_t *edges_json(struct page *page, const struct profile *profile, size_t metric)
{
    edge_list all = call_graph(profile, metric);
    edge_list edges = FIRST_OF(all, most_profile_rows(profile->metric_count));
    json_t *columns = JSON_OF({"caller", JSON_REGIONS(page, edge, edges, edge->caller)},
                              {"region", JSON_REGIONS(page, edge, edges, edge->callee)},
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
    const struct profile *profile = &scope->survey.merged;
    uint32_t measured = 0;
    FOR_EACH (thread, scope->survey.threads)
        measured |= (*thread)->metric_mask;

    struct routine_choice choice = choose_routines(profile);
    json_t *figures = JSON_OF(
        {"measured", JSON_BY_METRIC(m, run, json_boolean(measured >> m & 1))},
        {"rows", rows_json(page, profile, &choice)},
        {"shares",
         scope->is_all ? JSON_BY_METRIC(m, run, shares_json(&scope->survey, &choice, m)) : NULL},
        {"rest", rest_json(run, profile, &choice)}, {"tree", tree_json(page, profile)},
        {"edges", JSON_BY_METRIC(m, run, edges_json(page, profile, m))});
    routine_choice_free(&choice);

    return figures;
}

static void note_cut(struct page *page, const char *view, size_t count, const char *what,
                     const char *counted_in)
{
    size_t most = most_profile_rows(page->run->metrics.count);
    if (count > most)
        page_note(page, view,
                  format_text("Of %s %s, the largest %s are shown. The others still count in %s.",
                              with_commas((double)count).text, what, with_commas((double)most).text,
                              counted_in));
}

static json_t *gather_profiles(struct page *page)
{
    static const char *const of_paths[] = {"flame", "tree", "graph"}, *const of_rows[] = {
                                                                          "routines", "source"};
    for (size_t i = 0; i < COUNT_OF(of_paths); i++)
        note_cut(page, of_paths[i], page->all.survey.merged.nodes.count, "call paths",
                 "their callers' inclusive figures");
    for (size_t i = 0; i < COUNT_OF(of_rows); i++)
        note_cut(page, of_rows[i], page->all.survey.merged.rows.count, "routines",
                 "shares and sums");
    return page_by_scope(page, scope_json);
}

static const struct page_section profiles = {"profiles", .gather = gather_profiles};
REGISTER(page_section, profiles);
