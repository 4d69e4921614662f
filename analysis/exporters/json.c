/* The whole model. It is written a thread at a time, so that memory does not grow with the run. */
#include <math.h>

#include "analysis/exporters/digits.h"
#include "analysis/exporters/exporter.h"
#include "analysis/json/model.h"
#include "analysis/model/labels.h"
#include "analysis/model/profile.h"
#include "analysis/steps/table.h"

enum {
    JSON_EXPORT_VERSION = 1
};

/* Rows, paths and events are nearly all of a large export, so they are printed without being built,
   and each name is encoded once. */

struct writing {
    FILE *out;
    const struct run *run;
    const struct thread *thread;
    text_list region_names, metric_names;
};

static void put_count(FILE *out, const char *lead, uint64_t number)
{
    fputs_unlocked(lead, out);
    put_whole(out, number);
}

static void put_position(FILE *out, const char *lead, uint32_t position)
{
    if (position == NONE)
        fprintf(out, "%snull", lead);
    else
        put_count(out, lead, position);
}

/* To 15 digits. Most figures are whole, or whole nanoseconds. */
static void put_figure(FILE *out, const char *lead, double value)
{
    double billionths = value * 1e9;
    fputs_unlocked(lead, out);
    if (!isfinite(value))
        fputs_unlocked("null", out);
    else if (value >= 0 && value < 9e18 && value == trunc(value))
        put_whole(out, (uint64_t)value);
    else if (value < 1e6 && fabs(billionths - rint(billionths)) < 1e-15 * billionths)
        put_decimal(out, value);
    else
        fprintf(out, "%.15g", value);
}

/* By the name of each metric that the thread measured. */
static void put_by_metric(const struct writing *writing, const char *lead,
                          const struct amount *amounts, bool are_inclusive)
{
    FILE *out = writing->out;
    fputs_unlocked(lead, out);
    for (size_t m = 0, seen = 0; m < writing->metric_names.count; m++) {
        if (!(writing->thread->metric_mask >> m & 1))
            continue;
        double value = are_inclusive ? amounts[m].inclusive : amounts[m].exclusive;
        fputs_unlocked(seen++ ? "," : "", out);
        fputs_unlocked(writing->metric_names.items[m], out);
        put_figure(out, ":", value);
    }
    putc_unlocked('}', out);
}

/* Ends a row or a path. */
static void put_amounts(const struct writing *writing, const struct amount *amounts, uint32_t flags)
{
    put_by_metric(writing, ",\"exclusive\":{", amounts, false);
    put_by_metric(writing, ",\"inclusive\":{", amounts, true);
    if (flags & (EXCLUSIVE_ESTIMATED | INCLUSIVE_ESTIMATED))
        fputs_unlocked(",\"estimated\":true", writing->out);
    fputs_unlocked(flags & INCLUSIVE_PARTIAL ? ",\"partial\":true}" : "}", writing->out);
}

static const char *encoded_name(struct writing *writing, uint32_t region)
{
    text_list *names = &writing->region_names;
    while (names->count <= region) {
        char *name = json_quoted(unlabelled_region(writing->run, (uint32_t)names->count).name);
        APPEND(*names, name);
    }
    return names->items[region];
}

static void put_rows(struct writing *writing, const struct profile *profile)
{
    FILE *out = writing->out;
    FOR_EACH (row, profile->rows) {
        put_count(out, row != profile->rows.items ? ",{\"region\":" : "{\"region\":", row->region);
        fputs_unlocked(",\"name\":", out);
        fputs_unlocked(encoded_name(writing, row->region), out);
        put_count(out, ",\"calls\":", row->calls);
        put_count(out, ",\"child_calls\":", row->child_calls);
        put_amounts(writing, row_amounts(profile, row), row->flags);
    }
}

static void put_paths(const struct writing *writing, const struct profile *profile)
{
    FILE *out = writing->out;
    for (size_t i = 0; i < profile->nodes.count; i++) {
        const struct node *node = &profile->nodes.items[i];
        put_count(out, i ? ",{\"region\":" : "{\"region\":", node->region);
        put_position(out, ",\"parent\":", node->parent);
        put_count(out, ",\"calls\":", node->calls);
        if (node->flags & NODE_RECURSIVE)
            fputs_unlocked(",\"recursive\":true", out);
        put_amounts(writing, node_amounts(profile, i), figure_flags_of(node->flags));
    }
}

static void put_events(struct writing *writing, const struct profile *profile)
{
    FILE *out = writing->out;
    FOR_EACH (event, profile->events) {
        fputs_unlocked(event != profile->events.items ? ",{\"name\":" : "{\"name\":", out);
        fputs_unlocked(encoded_name(writing, event->region), out);
        put_position(out, ",\"path\":", event->context);
        put_count(out, ",\"count\":", event->count);
        put_figure(out, ",\"min\":", event->min);
        put_figure(out, ",\"max\":", event->max);
        put_figure(out, ",\"mean\":", event_mean(event));
        put_figure(out, ",\"stddev\":", event_deviation(event));
        put_figure(out, ",\"sum\":", event->sum);
        putc_unlocked('}', out);
    }
}

static json_t *process_json(const struct process *process)
{
    return JSON_OF({"rank", json_figure(process_node(process))}, {"pid", json_figure(process->id)},
                   {"finished", json_boolean(process->state == STATE_FINISHED)},
                   {"start", json_figure(process->start)},
                   {"wall_seconds", json_figure(process->wall)},
                   {"peak_memory", process->peak_memory ? json_figure(process->peak_memory) : NULL},
                   {"metadata", facts_json(process)});
}

static json_t *head_json(const struct run *run)
{
    return JSON_OF(
        {"version", json_figure(JSON_EXPORT_VERSION)}, {"run", run_json(run)},
        {"metrics", JSON_EACH(metric, run->metrics,
                              JSON_OF({"name", json_text(metric->name)},
                                      {"unit", json_text(metric->is_time ? "seconds" : "count")}))},
        {"missing_metrics", JSON_EACH(metric, run->missing_metrics,
                                      JSON_OF({"name", json_text(metric->name)},
                                              {"cause", json_text(metric->cause)}))});
}

static void write_json(struct run *run, FILE *out)
{
    json_t *head = head_json(run);
    fputc('{', out);
    json_print_members(out, head);
    fputs(",\n\"processes\":[", out);
    FOR_EACH (process, run->processes) {
        fputs(process == run->processes.items ? "\n" : ",\n", out);
        json_print_compact(out, process_json(process));
    }
    fputs("],\n\"threads\":[", out);
    struct profile profile = {0};
    struct writing writing = {.out = out, .run = run};
    FOR_EACH (metric, run->metrics)
        APPEND(writing.metric_names, json_quoted(metric->name));
    FOR_EACH (thread, run->threads) {
        profile_load(&profile, run, thread);
        writing.thread = thread;
        fputs(thread == run->threads.items ? "\n{" : ",\n{", out);
        json_print_members(out, thread_json(thread));
        fputs(",\"rows\":[", out);
        put_rows(&writing, &profile);
        fputs("],\"paths\":[", out);
        put_paths(&writing, &profile);
        fputs("],\"events\":[", out);
        put_events(&writing, &profile);
        fputs("]}", out);
    }
    text_list_free(&writing.region_names);
    text_list_free(&writing.metric_names);
    profile_free(&profile);
    fputs("],\n\"steps\":", out);
    json_print_compact(out, steps_json(run));
    /* Last, because loading a thread may name new regions. */
    fputs(",\n\"regions\":[", out);
    FOR_EACH (region, run->regions) {
        fputs(region == run->regions.items ? "" : ",", out);
        json_print_compact(out, source_region_json(run, (uint32_t)(region - run->regions.items)));
    }
    fputs("],\n\"damage\":", out);
    json_print_compact(out, JSON_EACH(sentence, run->damage, json_text(*sentence)));
    fputs("}\n", out);
}

static const struct exporter json = {"json", "every thread's rows, call paths and events",
                                     .write_stream = write_json};
REGISTER(exporter, json);
