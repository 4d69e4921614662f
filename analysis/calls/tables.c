/* pprof --sizes and pprof --patched. */
#include <math.h>

#include "analysis/calls/patched.h"
#include "analysis/calls/sizes.h"
#include "analysis/tables/analysis.h"

static void answer_sizes(const struct question *question, struct result *result)
{
    const struct survey *survey = question->survey;
    sized_list sizes = call_sizes_of(survey->run, &survey->threads);
    if (!sizes.count) {
        result->lead = copy_text("No call of BLAS, LAPACK or FFTW was recorded. Choose some, as in "
                                 "prof run --calls 'dgemm*,fftw_execute*'.");
        return;
    }
    struct table *table =
        ADD_TABLE(result, "sizes", "Library calls by size",
                  {"time", "Time", UNIT_SECONDS, IS_SUM | IS_LEADING},
                  {"calls", "Calls", UNIT_COUNT, IS_SUM}, {"each", "Per call", UNIT_SECONDS, 0},
                  {"operations", "Operations", UNIT_COUNT, IS_SUM | NOT_IN_TEXT},
                  {"gflops", "GFLOP/s", UNIT_RATIO, 0}, {"region", "Routine", UNIT_REGION, 0},
                  {"size", "Size", UNIT_TEXT, 0}, {"called_from", "In", UNIT_TEXT, IS_CALLER});
    result->note = copy_text(
        "GFLOP/s is for each calling thread, by the usual count of operations for the size.");
    FOR_EACH (calls, sizes) {
        unsigned marks = calls->is_estimated ? MARK_ESTIMATE : 0;
        double operations = calls->operations > 0 ? calls->operations : NAN;
        char *size = size_text(calls);
        char *caller =
            calls->caller.line
                ? format_text("%s (%s:%u)", calls->caller.routine,
                              relative_to_run(survey->run, calls->caller.file), calls->caller.line)
                : copy_text(calls->caller.routine);
        ADD_ROW(table, MARKED(calls->seconds, marks), FIGURE(calls->calls),
                MARKED(calls->seconds / calls->calls, marks), FIGURE(operations),
                MARKED(operations / calls->seconds / 1e9, marks), FIGURE(calls->region), TEXT(size),
                TEXT(caller));
        free(size);
        free(caller);
    }
    free(sizes.items);
}

static void add_libraries(const struct patched *patched, struct result *result)
{
    struct table *table = ADD_TABLE(
        result, "libraries", "Functions chosen", {"chosen", "Chosen", UNIT_COUNT, IS_LEADING},
        {"patched", "Patched", UNIT_COUNT, 0}, {"called", "Called", UNIT_COUNT, 0},
        {"name", "Binary", UNIT_TEXT, 0});
    FOR_EACH (library, patched->libraries)
        ADD_ROW(table, FIGURE(library->chosen),
                FIGURE(fmax(0, (double)library->chosen - (double)library->refused)),
                FIGURE(library->called), TEXT(basename(library->module.path)));
    sort_table(table);
}

static void answer_patched(const struct question *question, struct result *result)
{
    const struct patched *patched = patched_of(question->survey->run);
    if (!patched) {
        result->lead =
            copy_text("No function was patched. Choose some with prof run --calls PATTERNS.");
        return;
    }
    add_libraries(patched, result);
    struct table *table =
        ADD_TABLE(result, "untimed", "Not timed", {"name", "Function", UNIT_TEXT, 0},
                  {"binary", "Binary", UNIT_TEXT, NOT_IN_TEXT}, {"reason", "Why", UNIT_TEXT, 0});
    FOR_EACH (function, patched->untimed)
        ADD_ROW(table, TEXT(function->name),
                TEXT(basename(patched->libraries.items[function->library].module.path)),
                TEXT(function->reason));
    table = ADD_TABLE(result, "unmatched", "Patterns that matched nothing",
                      {"pattern", "Pattern", UNIT_TEXT, 0});
    FOR_EACH (pattern, patched->patterns)
        if (!pattern->has_matched)
            ADD_ROW(table, TEXT(pattern->text));
}

static const struct analysis sizes = {"sizes", "BLAS, LAPACK and FFTW calls by size, with GFLOP/s",
                                      answer_sizes, .needs = SURVEY_ACTIVITIES};
static const struct analysis patched = {
    "patched", "what --calls chose, and what it had to leave alone", answer_patched,
    .needs = SURVEY_ACTIVITIES, .is_by_process = true};
REGISTER(analysis, sizes);
REGISTER(analysis, patched);
