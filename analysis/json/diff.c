#include <math.h>

#include "analysis/json/comparisons.h"
#include "analysis/json/model.h"

json_t *change_json(const struct change *change)
{
    return JSON_OF({"before", json_figure(change->before.mean)},
                   {"after", json_figure(change->after.mean)},
                   {"change", json_figure(change->after.mean - change->before.mean)},
                   {"relative_change", json_figure(relative_change(change))},
                   {"before_stddev", json_figure(change->before.deviation)},
                   {"after_stddev", json_figure(change->after.deviation)},
                   {"p_value", json_figure(change->chance)},
                   {"verdict", json_text(change_verdict_name(change->verdict))});
}

static json_t *entry_json(const struct diff *diff, const struct series_table *table,
                          const struct change *change)
{
    const struct series *series = diff->series;
    json_t *entry =
        region_json(&series->regions.items[table->entries.items[change->entry].routine]);
    if (table == &series->paths)
        JSON_ADD(entry, {"path", json_text_taken(series_path_text(series, change->entry))});
    json_object_update_new(entry, change_json(change));
    return JSON_ADD(entry, {"calls_before", json_figure(change->calls_before)},
                    {"calls_after", json_figure(change->calls_after)});
}

static json_t *side_json(const struct series_run *runs, size_t count)
{
    json_t *side = must(json_array());
    for (const struct series_run *run = runs; run < runs + count; run++)
        json_array_append_new(
            side,
            JSON_OF({"path", json_text(run->path)}, {"total", json_figure(run->total)},
                    {"whole", json_boolean(run->is_whole)},
                    {"condition", JSON_EACH(sentence, run->condition, json_text(*sentence))}));
    return side;
}

void put_diff(struct json_document *to, const struct diff *diff, size_t most)
{
    const struct series *series = diff->series;
    JSON_PUT(to, {"metric", json_text(series->metric)},
             {"unit", json_text(series->is_time    ? "seconds"
                                : series->is_bytes ? "bytes"
                                                   : "count")},
             {"measure", json_text(series->is_inclusive ? "inclusive" : "exclusive")},
             {"before", side_json(series->runs.items, diff->before_count)},
             {"after", side_json(series->runs.items + diff->before_count,
                                 series->runs.count - diff->before_count)},
             {"total", change_json(&diff->total)});
    JSON_PUT_EACH(to, "routines", change, FIRST_OF(diff->routines, most),
                  entry_json(diff, &series->routines, change));
    JSON_PUT_EACH(to, "paths", change, FIRST_OF(diff->paths, most),
                  entry_json(diff, &series->paths, change));
    JSON_PUT_EACH(to, "metadata", fact, diff->facts,
                  JSON_OF({"name", json_text(fact->name)}, {"before", json_text(fact->before)},
                          {"after", json_text(fact->after)}));
}
