/* With several runs: the diff, each routine's part of each run, and scaling. They come for each
   scope, metric and measure, and name a routine by its place in one shared list. */
#include <math.h>

#include "analysis/analyses/diff.h"
#include "analysis/analyses/scaling.h"
#include "analysis/html/series_set.h"
#include "analysis/json/comparisons.h"

enum {
    MOST_ROWS = 2000,
    FEWEST_ROWS = 8,
    MOST_PATHS = 200,
    MOST_STEPS = 30,            /* of a path, from its end */
    FIGURES_IN_ROW = 16,        /* and two more for each run */
    WHOLE_RUN_FIGURES = 300000, /* in all such scopes together */
    THREAD_FIGURES = 200000
};

struct writing {
    const struct page_request *request;
    json_t *routines;
    struct index by_identity;
    size_t most_rows;
};

static json_t *routine_json(struct writing *writing, const struct region *region)
{
    size_t count = json_array_size(writing->routines);
    uint32_t place =
        index_add(&writing->by_identity,
                  hash_text(hash_text(region->line, region->name), region->file), count);
    if (place == count)
        json_array_append_new(writing->routines, region_json(region));
    return json_integer(place);
}

static json_t *entry_json(struct writing *writing, const struct series *series,
                          const struct series_table *table, size_t entry)
{
    return routine_json(writing, &series->regions.items[table->entries.items[entry].routine]);
}

/* Left out where there are none. */
static json_t *flags_json(const struct series_table *table, size_t entry)
{
    return table->entries.items[entry].flags ? json_integer(table->entries.items[entry].flags)
                                             : NULL;
}

static json_t *steps_json(struct writing *writing, const struct series *series, uint32_t path)
{
    json_t *steps = must(json_array());
    for (; path != NONE && json_array_size(steps) < MOST_STEPS;
         path = series->paths.entries.items[path].parent)
        json_array_insert_new(steps, 0, entry_json(writing, series, &series->paths, path));
    return steps;
}

static json_t *routine_change_json(struct writing *writing, const struct series *series,
                                   const struct change *change)
{
    return JSON_ADD(change_json(change),
                    {"routine", entry_json(writing, series, &series->routines, change->entry)},
                    {"flags", flags_json(&series->routines, change->entry)},
                    {"calls_before", json_figure(change->calls_before)},
                    {"calls_after", json_figure(change->calls_after)});
}

/* Of the two sides of the divider, or else of the first run and the last. */
static struct diff diff_in(const struct page_request *request, struct page_series *series)
{
    return diff_of(diffed_series(series), request->before_count ? request->before_count : 1);
}

static json_t *changes_json(struct writing *writing, struct page_series *series)
{
    struct diff diff = diff_in(writing->request, series);
    size_t most_paths = 1 + writing->most_rows * MOST_PATHS / MOST_ROWS;
    json_t *json = JSON_OF(
        {"total", change_json(&diff.total)},
        {"routines", JSON_TABLE(change, diff.routines, diff.routines.count, writing->most_rows,
                                routine_change_json(writing, diff.series, change))},
        {"paths",
         JSON_TABLE(change, diff.paths, diff.paths.count, most_paths,
                    JSON_ADD(change_json(change),
                             {"flags", flags_json(&diff.series->paths, change->entry)},
                             {"steps", steps_json(writing, diff.series, change->entry)}))});
    diff_free(&diff);
    return json;
}

static void name_by_place(struct writing *writing, const struct series *series, json_t *row,
                          const struct region *region)
{
    static const char *const keys[] = {"name", "kind", "file", "line"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        json_object_del(row, keys[i]);
    JSON_ADD(row, {"routine", routine_json(writing, region)},
             {"flags", flags_json(&series->routines, (size_t)(region - series->regions.items))});
}

/* NULL unless the runs differ in their cores. A sum or a single thread has no speedup. */
static json_t *scaling_if_any(struct writing *writing, const struct series *series)
{
    timing_list timings = {0};
    bool differ = false, are_positive = true;
    FOR_EACH (run, series->runs) {
        APPEND(timings, (struct timing){run->cores, run->total - run->start_and_end});
        differ |= run->cores != series->runs.items[0].cores;
        are_positive &= run->total > 0;
    }
    json_t *json = NULL;
    if (differ && are_positive && series->scope.kind <= SERIES_MEAN) {
        struct scaling scaling = scaling_of(
            &timings, series, (struct scaling_request){.is_weak = writing->request->is_weak});
        struct json_document document = json_begin(NULL);
        put_scaling(&document, &scaling, writing->most_rows);
        size_t listed = FIRST_OF(scaling.routines, writing->most_rows).count;
        json = JSON_ADD(json_end(&document),
                        {"left_out", json_figure((double)(scaling.routines.count - listed))});
        for (size_t i = 0; i < listed; i++)
            name_by_place(writing, series, json_array_get(json_object_get(json, "routines"), i),
                          scaling.routines.items[i].region);
        if (scaling.limiter)
            name_by_place(writing, series, json_object_get(json, "limiter"),
                          scaling.limiter->region);
        scaling_free(&scaling);
    }
    free(timings.items);
    return json;
}

struct part {
    size_t entry;
    double largest;
};

static int by_largest(const void *left, const void *right)
{
    return COMPARE(((const struct part *)right)->largest, ((const struct part *)left)->largest);
}

static json_t *part_json(struct writing *writing, const struct series *series, size_t entry,
                         const struct series_weights *weights)
{
    size_t count = series->runs.count;
    double *amounts = NEW_ARRAY(double, 2 * count), *totals = amounts + count;
    for (size_t run = 0; run < count; run++) {
        amounts[run] = weighted_amount(series, entry, run, weights[run]);
        totals[run] = series->runs.items[run].total;
    }
    json_t *json = JSON_OF({"routine", entry_json(writing, series, &series->routines, entry)},
                           {"flags", flags_json(&series->routines, entry)},
                           {"amounts", json_figures(amounts, count)},
                           {"correlation", json_figure(correlation(amounts, totals, count))});
    free(amounts);
    return json;
}

static json_t *parts_json(struct writing *writing, const struct series *series)
{
    LIST_OF(struct part) parts = {0};
    struct series_weights *weights = NEW_ARRAY(struct series_weights, series->runs.count);
    for (size_t run = 0; run < series->runs.count; run++)
        weights[run] = series_weights(series, run);
    for (size_t entry = 0; entry < series->routines.entries.count; entry++) {
        double largest = 0;
        for (size_t run = 0; run < series->runs.count; run++)
            largest = fmax(largest, weighted_amount(series, entry, run, weights[run]));
        if (largest > 0)
            APPEND(parts, (struct part){entry, largest});
    }
    SORT(parts, by_largest);
    json_t *json = JSON_ADD(JSON_TABLE(part, parts, parts.count, writing->most_rows,
                                       part_json(writing, series, part->entry, weights)),
                            {"totals", JSON_COLUMN(run, series->runs, run->total)});
    free(parts.items);
    free(weights);
    return json;
}

static json_t *measure_json(struct writing *writing, struct page_series *series)
{
    return JSON_OF({"diff", changes_json(writing, series)},
                   {"parts", parts_json(writing, &series->all)},
                   {"scaling", scaling_if_any(writing, &series->all)});
}

static json_t *measures_json(struct writing *writing, struct page_series *series)
{
    if (series->is_lacking)
        return json_null();
    json_t *exclusive = measure_json(writing, series);
    series_make_inclusive(&series->all);
    series_make_inclusive(&series->ends);
    return JSON_OF({"exclusive", exclusive}, {"inclusive", measure_json(writing, series)});
}

static json_t *figures_json(const struct page *page, struct writing *writing,
                            struct series_set *set)
{
    size_t metrics = page->run->metrics.count;
    size_t row_size = 2 * metrics * (FIGURES_IN_ROW + 2 * page->request->paths.count);
    json_t *scopes = must(json_array());
    for (size_t scope = 0; scope < set->count / metrics; scope++) {
        size_t rows = scope < WHOLE_RUN_SCOPES ? WHOLE_RUN_FIGURES / WHOLE_RUN_SCOPES / row_size
                                               : THREAD_FIGURES / page->detailed.count / row_size;
        writing->most_rows = rows < FEWEST_ROWS ? FEWEST_ROWS : rows > MOST_ROWS ? MOST_ROWS : rows;
        json_array_append_new(
            scopes,
            JSON_BY_METRIC(m, page->run, measures_json(writing, &set->items[scope * metrics + m])));
    }
    return scopes;
}

static const char *label_of(const struct series_run *run)
{
    FOR_EACH (fact, run->facts)
        if (!strcmp(fact->name, "PROF_LABEL"))
            return fact->value;
    return NULL;
}

/* The sides of the diff, and the metadata in which they differ. */
static json_t *sides_json(const struct page_request *request, struct page_series *series)
{
    struct diff diff = diff_in(request, series);
    struct json_document sides = json_begin(NULL);
    put_diff(&sides, &diff, 0);
    diff_free(&diff);
    return json_end(&sides);
}

static json_t *gather_series(struct page *page)
{
    if (page->request->paths.count < 2)
        return NULL;
    struct series_set set = series_set_read(page);
    struct writing writing = {page->request, .routines = must(json_array())};
    json_t *json = JSON_OF(
        {"runs",
         JSON_EACH(
             run, set.usual->all.runs,
             JSON_OF({"path", json_text(run->path)}, {"label", json_text(label_of(run))},
                     {"cores", json_integer(run->cores)}, {"whole", json_boolean(run->is_whole)},
                     {"condition", json_text(run->condition.count ? run->condition.items[0] : "")},
                     {"starved",
                      json_figure(run->starved >= WORRYING_SHARE ? fmin(1, run->starved) : 0)}))},
        {"sides", sides_json(page->request, set.usual)}, {"routines", writing.routines});
    JSON_ADD(json, {"figures", figures_json(page, &writing, &set)});
    index_free(&writing.by_identity);
    series_set_free(&set);
    return json;
}

static const struct page_section series_section = {"series", .gather = gather_series};
REGISTER(page_section, series_section);
