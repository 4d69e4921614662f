/* With several runs: the diff, each routine's part of each run, and scaling. */
#include "analysis/analyses/diff.h"
#include "analysis/analyses/scaling.h"
#include "analysis/commands/comparing.h"
#include "analysis/html/page.h"

enum {
    MOST_ROWS = 2000
};

static void shorten(struct page *page, const char *view, json_t *object, const char *key)
{
    json_t *rows = json_object_get(object, key);
    if (json_array_size(rows) > MOST_ROWS)
        page_note(page, view,
                  format_text("Of %zu %s, the first %d are listed.", json_array_size(rows), key,
                              MOST_ROWS));
    while (json_array_size(rows) > MOST_ROWS)
        json_array_remove(rows, json_array_size(rows) - 1);
}

/* Of the two sides of the divider, or else of the first run and the last. */
static json_t *gather_diff(struct page *page)
{
    const struct page_request *request = page->request;
    if (request->paths.count < 2)
        return NULL;
    char *ends[] = {request->paths.items[0], request->paths.items[request->paths.count - 1]};
    struct series series =
        read_series(request->before_count ? &request->paths : &(path_list){ends, 2, 0}, NULL, true);
    struct diff diff = diff_of(&series, request->before_count ? request->before_count : 1);
    json_t *json = diff_json(&diff);
    shorten(page, "diff", json, "routines");
    shorten(page, "diff", json, "paths");
    diff_free(&diff);
    series_free(&series);
    return json;
}

/* NULL unless the runs differ in their cores. */
static json_t *scaling_if_any(struct page *page, const struct series *series)
{
    timing_list timings = {0};
    bool differ = false;
    FOR_EACH (run, series->runs) {
        APPEND(timings, (struct timing){run->cores, run->total});
        differ |= run->cores != series->runs.items[0].cores;
    }
    json_t *json = NULL;
    if (differ && series->is_time) {
        struct scaling scaling = scaling_of(
            &timings, series, (struct scaling_request){.is_weak = page->request->is_weak});
        json = scaling_json(&scaling);
        shorten(page, "scaling", json, "routines");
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

static json_t *part_json(const struct series *series, size_t entry)
{
    size_t count = series->runs.count;
    double *amounts = NEW_ARRAY(double, 2 * count), *totals = amounts + count;
    for (size_t run = 0; run < count; run++) {
        amounts[run] = series_row(series, &series->routines, entry)[run].exclusive;
        totals[run] = series->runs.items[run].total;
    }
    json_t *json =
        JSON_ADD(region_json(&series->regions.items[series->routines.entries.items[entry].routine]),
                 {"amounts", json_figures(amounts, count)},
                 {"correlation", json_figure(correlation(amounts, totals, count))});
    free(amounts);
    return json;
}

static json_t *parts_json(const struct series *series)
{
    LIST_OF(struct part) parts = {0};
    for (size_t entry = 0; entry < series->routines.entries.count; entry++) {
        struct part *part = APPEND(parts, (struct part){entry, 0});
        for (size_t run = 0; run < series->runs.count; run++) {
            double amount = series_row(series, &series->routines, entry)[run].exclusive;
            part->largest = amount > part->largest ? amount : part->largest;
        }
    }
    SORT(parts, by_largest);
    json_t *json = JSON_EACH(part, parts, part_json(series, part->entry));
    free(parts.items);
    return json;
}

static const char *label_of(const struct series_run *run)
{
    FOR_EACH (fact, run->facts)
        if (!strcmp(fact->name, "PROF_LABEL"))
            return fact->value;
    return NULL;
}

static json_t *gather_series(struct page *page)
{
    if (page->request->paths.count < 2)
        return NULL;
    struct series series = read_series(&page->request->paths, NULL, false);
    json_t *json = JSON_OF(
        {"is_time", json_boolean(series.is_time)},
        {"runs",
         JSON_EACH(run, series.runs,
                   JSON_OF({"path", json_text(run->path)}, {"total", json_figure(run->total)},
                           {"label", json_text(label_of(run))}, {"cores", json_integer(run->cores)},
                           {"whole", json_boolean(run->is_whole)}))},
        {"routines", parts_json(&series)}, {"scaling", scaling_if_any(page, &series)});
    shorten(page, "breakdown", json, "routines");
    series_free(&series);
    return json;
}

static const struct page_section diff_section = {"diff", gather_diff};
static const struct page_section series_section = {"series", gather_series};
REGISTER(page_section, diff_section);
REGISTER(page_section, series_section);
