/* pprof --memory: how much, where, and what leaked. */
#include <math.h>

#include "analysis/analyses/naming.h"
#include "analysis/tables/analysis.h"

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
    add_paths(use, result);
}

static const struct analysis memory = {"memory", "how much memory, where, and what leaked",
                                       answer_memory, .needs = SURVEY_RESOURCES};
REGISTER(analysis, memory);
