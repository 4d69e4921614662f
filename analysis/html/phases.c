/* Each phase's largest routines and its iterations, by scope and then by metric. */
#include "analysis/analyses/phases.h"

#include "analysis/html/page.h"

enum {
    ROUTINES_IN_PHASE = 25
};

struct phase_row {
    const struct row *row;
    struct amount amount;
};

static int by_exclusive(const void *left, const void *right)
{
    const struct phase_row *a = left, *b = right;
    return COMPARE(b->amount.exclusive, a->amount.exclusive);
}

static json_t *routines_json(struct page *page, const struct profile *flat, size_t metric)
{
    LIST_OF(struct phase_row) rows = {0};
    FOR_EACH (row, flat->rows)
        APPEND(rows, (struct phase_row){row, row_amounts(flat, row)[metric]});
    SORT(rows, by_exclusive);
    json_t *json = JSON_EACH(each, FIRST_OF(rows, ROUTINES_IN_PHASE),
                             JSON_OF({"region", page_region(page, each->row->region)},
                                     {"flags", json_integer(each->row->flags)},
                                     {"calls", json_figure((double)each->row->calls)},
                                     {"exclusive", json_figure(each->amount.exclusive)},
                                     {"inclusive", json_figure(each->amount.inclusive)}));
    free(rows.items);
    return json;
}

static json_t *iterations_json(const struct phase *phase, size_t most)
{
    iteration_list spans = phase_spans(phase, most);
    json_t *json =
        JSON_OF({"first", JSON_COLUMN(span, spans, span->first)},
                {"last", JSON_COLUMN(span, spans, span->last)},
                {"each", JSON_COLUMN(span, spans, span->inclusive / (double)span->calls)});
    free(spans.items);
    return json;
}

static json_t *phase_json(struct page *page, const struct phase *phase, size_t metric,
                          size_t most_iterations)
{
    return JSON_OF(
        {"name", json_text(phase->name)}, {"depth", json_integer(phase->depth)},
        {"calls", json_figure((double)phase->calls)}, {"inclusive", json_figure(phase->inclusive)},
        {"exclusive", json_figure(phase->own)}, {"drift", json_figure(phase_drift(phase))},
        {"rows", routines_json(page, &phase->flat, metric)},
        {"iterations", iterations_json(phase, most_iterations)});
}

static json_t *metric_json(struct page *page, const struct page_scope *scope, size_t metric)
{
    struct phases phases = phases_in(page->run, &scope->survey.merged, metric, false);
    size_t most = 1 + scope->most_rows / 5;
    json_t *json = JSON_TABLE(phase, phases.list, phases.list.count, most,
                              phase_json(page, phase, metric, scope->most_rows));
    phases_free(&phases);
    return json;
}

static json_t *scope_json(struct page *page, const struct page_scope *scope)
{
    return JSON_BY_METRIC(metric, page->run, metric_json(page, scope, metric));
}

static json_t *gather_phases(struct page *page)
{
    FOR_EACH (node, page->all.survey.merged.nodes)
        if (page->run->regions.items[node->region].kind == KIND_PHASE)
            return page_by_scope(page, scope_json);
    return NULL;
}

static const struct page_section phases_section = {"phases", .gather = gather_phases};
REGISTER(page_section, phases_section);
