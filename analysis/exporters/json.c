/* The whole model. It is written a thread at a time, so that memory does not grow with the run. */
#include "analysis/exporters/exporter.h"
#include "analysis/json/model.h"
#include "analysis/model/profile.h"

enum {
    JSON_EXPORT_VERSION = 1
};

/* Adds exclusive and inclusive amounts, by the name of each metric that the thread measured. */
static json_t *with_amounts(json_t *object, const struct run *run, const struct thread *thread,
                            const struct amount *amounts, uint32_t flags)
{
    json_t *exclusive = must(json_object()), *inclusive = must(json_object());
    for (size_t m = 0; m < run->metrics.count; m++) {
        if (thread->metric_mask >> m & 1) {
            JSON_ADD(exclusive, {run->metrics.items[m].name, json_figure(amounts[m].exclusive)});
            JSON_ADD(inclusive, {run->metrics.items[m].name, json_figure(amounts[m].inclusive)});
        }
    }
    return JSON_ADD(
        object, {"exclusive", exclusive}, {"inclusive", inclusive},
        {"estimated", flags & (EXCLUSIVE_ESTIMATED | INCLUSIVE_ESTIMATED) ? json_true() : NULL},
        {"partial", flags & INCLUSIVE_PARTIAL ? json_true() : NULL});
}

static json_t *position_json(uint32_t position)
{
    return position == NONE ? json_null() : json_figure(position);
}

static json_t *row_json(const struct run *run, const struct thread *thread,
                        const struct profile *profile, const struct row *row)
{
    return with_amounts(JSON_OF({"region", json_figure(row->region)},
                                {"name", json_text(run->regions.items[row->region].name)},
                                {"calls", json_figure((double)row->calls)},
                                {"child_calls", json_figure((double)row->child_calls)}),
                        run, thread, row_amounts(profile, row), row->flags);
}

static json_t *node_json(const struct run *run, const struct thread *thread,
                         const struct profile *profile, const struct node *node)
{
    return with_amounts(JSON_OF({"region", json_figure(node->region)},
                                {"parent", position_json(node->parent)},
                                {"calls", json_figure((double)node->calls)},
                                {"recursive", node->flags & NODE_RECURSIVE ? json_true() : NULL}),
                        run, thread, node_amounts(profile, (size_t)(node - profile->nodes.items)),
                        figure_flags_of(node->flags));
}

static json_t *event_json(const struct run *run, const struct event *event)
{
    return JSON_OF({"name", json_text(run->regions.items[event->region].name)},
                   {"path", position_json(event->context)},
                   {"count", json_figure((double)event->count)}, {"min", json_figure(event->min)},
                   {"max", json_figure(event->max)}, {"mean", json_figure(event_mean(event))},
                   {"stddev", json_figure(event_deviation(event))},
                   {"sum", json_figure(event->sum)});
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
    FOR_EACH (thread, run->threads) {
        profile_load(&profile, run, thread);
        fputs(thread == run->threads.items ? "\n" : ",\n", out);
        json_print_compact(
            out,
            JSON_ADD(
                thread_json(thread),
                {"rows", JSON_EACH(row, profile.rows, row_json(run, thread, &profile, row))},
                {"paths", JSON_EACH(node, profile.nodes, node_json(run, thread, &profile, node))},
                {"events", JSON_EACH(event, profile.events, event_json(run, event))}));
    }
    profile_free(&profile);
    /* Last, because loading a thread may name new regions. */
    fputs("],\n\"regions\":", out);
    json_print_compact(out, JSON_EACH(region, run->regions, region_json(region)));
    fputs(",\n\"damage\":", out);
    json_print_compact(out, JSON_EACH(sentence, run->damage, json_text(*sentence)));
    fputs("}\n", out);
}

static const struct exporter json = {"json", "every thread's rows, call paths and events",
                                     .write_stream = write_json};
REGISTER(exporter, json);
