/* pprof --memory: how much, in which variables, from where, and what leaked. */
#include <math.h>

#include "analysis/analyses/naming.h"
#include "analysis/python/lines.h"
#include "analysis/tables/analysis.h"

#define CHART_ROWS 10
#define MUCH_WITHOUT_LINES 0.1

static void add_peak(const struct survey *survey, struct result *result, const char *key,
                     const char *label, const struct memory_peak *peak)
{
    char *holder =
        peak->holder && survey->process_count > 1 ? process_name(survey->run, peak->holder) : NULL;
    add_figure(result, key, label, UNIT_BYTES, peak->holder ? peak->max : NAN,
               holder ? format_text("on %s; mean %s", holder, as_bytes(peak->mean).text) : NULL);
    free(holder);
}

static void add_total(const struct survey *survey, struct result *result, const char *key,
                      const char *label, double bytes, uint64_t count, const char *noun)
{
    add_figure(result, key, label, UNIT_BYTES, bytes,
               format_text("in %s %s%s (%s bytes)%s", with_commas((double)count).text, noun,
                           plural((double)count), with_commas(bytes).text,
                           survey->threads.count > 1 ? " on all threads" : ""));
}

static void add_allocations(const struct memory_use *use, struct result *result, bool by_calls)
{
    struct table *table = ADD_TABLE(
        result, "heap", by_calls ? "Most calls of the allocator" : "Most bytes allocated",
        {"allocated", "Allocated", UNIT_BYTES, IS_SUM | (by_calls ? 0 : IS_LEADING)},
        {"allocations", "Allocations", UNIT_COUNT, IS_SUM | (by_calls ? IS_LEADING : 0)},
        {"frees", "Frees", UNIT_COUNT, IS_SUM}, {"mean", "Mean", UNIT_BYTES, 0},
        {"largest", "Largest", UNIT_BYTES, 0}, {"path", "Call path", UNIT_PATH, IS_PLACED});
    table->use = by_calls ? ONLY_IN_TEXT : SHOWN_EVERYWHERE;
    FOR_EACH (path, use->paths) {
        const struct heap_figures *heap = &path->figures;
        if (heap->allocations || (by_calls && heap->frees))
            ADD_ROW(table, FIGURE(heap->allocated), FIGURE(heap->allocations), FIGURE(heap->frees),
                    FIGURE(heap->allocated / (double)heap->allocations),
                    FIGURE(heap->allocations ? heap->largest : NAN), FIGURE(path->node));
    }
    sort_table(table);
}

static void add_paths(const struct memory_use *use, struct result *result)
{
    struct table *held = ADD_TABLE(result, "held", "Held at the high-water mark",
                                   {"held", "Held", UNIT_BYTES, IS_SUM | IS_LEADING},
                                   {"share", "Share", UNIT_FRACTION, 0},
                                   {"path", "Call path", UNIT_PATH, IS_PLACED});
    add_allocations(use, result, false);
    add_allocations(use, result, true);
    struct table *leaks = ADD_TABLE(result, "leaks", "Leaks",
                                    {"leaked", "Bytes", UNIT_BYTES, IS_SUM | IS_LEADING | IS_EXACT},
                                    {"leaked_blocks", "Blocks", UNIT_COUNT, IS_SUM},
                                    {"path", "Allocated by", UNIT_PATH, IS_PLACED});
    FOR_EACH (path, use->paths) {
        const struct heap_figures *heap = &path->figures;
        if (heap->held_at_peak > 0)
            ADD_ROW(held, FIGURE(heap->held_at_peak),
                    FIGURE(heap->held_at_peak / use->total.held_at_peak), FIGURE(path->node));
        if (heap->leaked_blocks)
            ADD_ROW(leaks, FIGURE(heap->leaked), FIGURE(heap->leaked_blocks), FIGURE(path->node));
    }
    sort_table(held);
    sort_table(leaks);
}

static void add_arrays(const struct arrays *arrays, struct result *result)
{
    if (!arrays->resident)
        return;
    add_figure(result, "explained", "Explained by the rows", UNIT_FRACTION,
               isnan(arrays->explained) ? NAN : fmin(1, arrays->explained / arrays->resident),
               copy_text("of the peak resident size"));
    struct table *table = ADD_TABLE(
        result, "variables", "By variable, at the peak",
        {"touched", "Touched", UNIT_BYTES, IS_SUM | IS_LEADING},
        {"share", "Share", UNIT_FRACTION, 0}, {"size", "Size", UNIT_BYTES, IS_SUM},
        {"kind", "Kind", UNIT_TEXT, 0}, {"allocations", "Allocations", UNIT_COUNT, IS_SUM},
        {"name", "Variable", UNIT_TEXT, 0}, {"place", "Place", UNIT_TEXT, 0});
    struct table *copies =
        ADD_TABLE(result, "temporaries", "Array temporaries",
                  {"allocated", "Allocated", UNIT_BYTES, IS_SUM | IS_LEADING},
                  {"allocations", "Allocations", UNIT_COUNT, IS_SUM},
                  {"mean", "Mean", UNIT_BYTES, 0}, {"place", "Place", UNIT_TEXT, 0});
    FOR_EACH (row, arrays->rows) {
        if (row->size > 0 || row->touched > 0)
            ADD_ROW(table, FIGURE(row->touched), FIGURE(row->touched / arrays->resident),
                    FIGURE(row->size), TEXT(row->kind), FIGURE(row->allocations ?: NAN),
                    TEXT(row->name), TEXT(*row->place ? row->place : NULL));
        if (!strcmp(row->kind, "temporary"))
            ADD_ROW(copies, FIGURE(row->allocated), FIGURE(row->allocations),
                    FIGURE(row->allocated / row->allocations), TEXT(row->place));
    }
    sort_table(copies);
    if (arrays->without_lines > MUCH_WITHOUT_LINES * arrays->resident)
        table->note = "Rows that have no line are of code without debugging information. Compile "
                      "it with -g to get its lines and variables.";
}

static struct table *add_history_table(struct result *result, bool is_chart)
{
    struct table *table =
        ADD_TABLE(result, is_chart ? "chart" : "history", "Over time, in the largest process",
                  {"seconds", "Until", UNIT_SECONDS, 0}, {"resident", "Resident", UNIT_BYTES, 0},
                  {"heap", "Heap", UNIT_BYTES, 0}, {"bar", "Resident size", UNIT_TEXT, 0});
    table->columns.count -= !is_chart;
    table->use = is_chart ? ONLY_IN_TEXT : ONLY_AS_DATA;
    table->is_whole = true;
    return table;
}

/* Text has a bar for each of a few equal parts of the run. */
static void add_history(const struct resident *resident, struct result *result)
{
    static const char bar[] = "########################################";
    size_t count = resident->history.count;
    if (count < 2)
        return;
    struct table *data = add_history_table(result, false), *chart = add_history_table(result, true);
    double highest = 1, length = resident->history.items[count - 1].seconds;
    FOR_EACH (point, resident->history) {
        ADD_ROW(data, FIGURE(point->seconds), FIGURE(point->resident), FIGURE(point->heap));
        highest = fmax(highest, point->resident);
    }
    struct memory_point most = {0};
    FOR_EACH (point, resident->history) {
        most = (struct memory_point){point->seconds, fmax(most.resident, point->resident),
                                     fmax(most.heap, point->heap)};
        if (point->seconds < length * fmin(1, (double)(row_count(chart) + 1) / CHART_ROWS))
            continue;
        ADD_ROW(chart, FIGURE(most.seconds), FIGURE(most.resident), FIGURE(most.heap),
                TEXT(bar + lround((double)strlen(bar) * (1 - most.resident / highest))));
        most = (struct memory_point){0};
    }
}

static void answer_memory(const struct question *question, struct result *result)
{
    const struct survey *survey = question->survey;
    const struct memory_use *use = &survey->memory;
    add_peak(survey, result, "resident", "Peak resident size", &use->resident);
    if (!use->tracks_heap) {
        result->note = copy_text(
            "The heap was not tracked. Run with PROF_TRACK_MEMORY=1 or PROF_TRACK_LEAKS=1.");
        return;
    }
    add_peak(survey, result, "high_water", "Heap high-water mark", &use->high_water);
    add_total(survey, result, "allocated", "Allocated", use->total.allocated,
              use->total.allocations, "call");
    add_total(survey, result, "freed", "Freed", use->total.freed, use->total.frees, "call");
    if (use->tracks_leaks)
        add_total(survey, result, "leaked", "Leaked", use->total.leaked, use->total.leaked_blocks,
                  "block");
    else
        result->note = copy_text("Leaks are found at the end of a run with PROF_TRACK_LEAKS=1.");
    add_arrays(&use->arrays, result);
    add_history(&use->arrays.largest, result);
    add_python_memory_lines(survey, result);
    add_paths(use, result);
}

static const struct analysis memory = {"memory",
                                       "memory by variable, over time and by call path, and leaks",
                                       answer_memory, .needs = SURVEY_RESOURCES};
REGISTER(analysis, memory);
