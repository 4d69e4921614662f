/* pprof --steps: the trend of the time steps, and the slowest with their routines. */
#include "analysis/steps/table.h"

#include <math.h>

#include "analysis/steps/steps.h"
#include "analysis/tables/analysis.h"
#include "analysis/tables/json.h"

#define LEAST_ROUTINE 0.03 /* of a step, to be shown in text */
#define LEAST_DRIFT 1.1    /* for its routines to be shown, either way */

enum {
    TEXT_SPANS = 8,
    TEXT_STEPS = 3,
    TEXT_ROUTINES = 5,
};

static double rank_of(const struct step_comparison *comparison)
{
    int rank = comparison->thread->process->rank;
    return rank < 0 ? NAN : (double)rank;
}

static void add_figures(struct result *result, const struct steps *steps)
{
    const struct slow_step *slowest = steps->slowest.items;
    double unknown = round((double)steps->count - steps->measured);
    add_figure(result, "steps", "Steps", UNIT_COUNT, (double)steps->count,
               unknown > 0 ? format_text("the time of %s is not known", with_commas(unknown).text)
                           : NULL);
    add_figure(result, "seconds", "Time in them", UNIT_SECONDS, steps->seconds, NULL);
    add_figure(result, "usual", "A usual step", UNIT_SECONDS, steps->usual, NULL);
    if (slowest)
        add_figure(result, "slowest", "The slowest", UNIT_SECONDS, slowest->seconds,
                   format_text("step %s", with_commas((double)slowest->number).text));
    add_figure(result, "spikes", "Spikes", UNIT_COUNT, round(steps->spikes),
               round(steps->spikes) > 0
                   ? format_text("they add %s", as_duration(steps->spike_excess).text)
                   : NULL);
    add_figure(result, "drift", "Drift", UNIT_RATIO, steps->late / steps->early,
               isfinite(steps->late / steps->early)
                   ? format_text("from %s in the first quarter to %s in the last",
                                 as_duration(steps->early).text, as_duration(steps->late).text)
                   : NULL);
}

static void add_trend(struct result *result, const struct steps *steps, bool is_for_text)
{
    struct table *table =
        ADD_TABLE(result, "trend", "Trend", {"first", "From step", UNIT_COUNT, 0},
                  {"last", "To", UNIT_COUNT, 0}, {"usual", "Usual", UNIT_SECONDS, 0},
                  {"mean", "Mean", UNIT_SECONDS, 0}, {"longest", "Longest", UNIT_SECONDS, 0},
                  {"spikes", "Spikes", UNIT_COUNT, 0});
    table->use = is_for_text ? ONLY_IN_TEXT : ONLY_AS_DATA;
    table->is_whole = true;
    size_t count = steps->trend.count,
           width = is_for_text ? (count + TEXT_SPANS - 1) / TEXT_SPANS : 1;
    for (size_t first = 0; first < count; first += width) {
        size_t end = first + width < count ? first + width : count;
        struct step_bin sum = {0};
        for (size_t i = first; i < end; i++)
            add_step_bin(&sum, &steps->trend.items[i].bin);
        if (sum.count > 0)
            ADD_ROW(table, FIGURE(steps->trend.items[first].first),
                    FIGURE(steps->trend.items[end - 1].last),
                    FIGURE(sum.count > sum.spikes ? ordinary_step(&sum)
                                                  : steps->trend.items[first].usual),
                    FIGURE(sum.seconds / sum.count), FIGURE(sum.longest),
                    FIGURE(round(sum.spikes)));
    }
}

static unsigned marks_for(const struct step_routine *routine)
{
    return routine->is_estimate ? MARK_ESTIMATE : 0;
}

static void add_slowest(struct result *result, const struct steps *steps, unsigned rank_traits)
{
    struct table *table = ADD_TABLE(
        result, "slowest", "Slowest steps", {"step", "Step", UNIT_COUNT, 0},
        {"seconds", "Time", UNIT_SECONDS, IS_LEADING}, {"ratio", "Over usual", UNIT_RATIO, 0},
        {"rank", "Rank", UNIT_RANK, rank_traits}, {"region", "Routine", UNIT_REGION, NOT_IN_TEXT},
        {"name", "Most of the extra time is in", UNIT_TEXT, 0});
    FOR_EACH (step, steps->slowest) {
        const struct step_comparison *comparison = &step->comparison;
        ADD_ROW(table, FIGURE(step->number), FIGURE(step->seconds),
                FIGURE(step->seconds / step->usual), FIGURE(rank_of(comparison)),
                FIGURE(comparison->path ? comparison->routines.list.items->region : NONE),
                TEXT(comparison->path));
    }
}

static void add_routines(struct result *result, const struct steps *steps, bool is_for_text)
{
    struct table *table = ADD_TABLE(
        result, "routines", "Routines of the slowest steps", {"step", "Step", UNIT_COUNT, 0},
        {"seconds", "Exclusive", UNIT_SECONDS, 0}, {"usual", "In nearby steps", UNIT_SECONDS, 0},
        {"region", "Routine", UNIT_REGION, 0});
    table->use = is_for_text ? ONLY_IN_TEXT : ONLY_AS_DATA;
    table->is_whole = true;
    FOR_EACH (step, FIRST_OF(steps->slowest, is_for_text ? TEXT_STEPS : SIZE_MAX)) {
        size_t room = is_for_text ? TEXT_ROUTINES : SIZE_MAX;
        FOR_EACH (routine, step->comparison.routines.list) {
            if (!room || routine->seconds <= (is_for_text ? LEAST_ROUTINE * step->seconds : 0))
                continue;
            room--;
            ADD_ROW(table, FIGURE(step->number), MARKED(routine->seconds, marks_for(routine)),
                    FIGURE(routine->usual), FIGURE(routine->region));
        }
    }
}

static void add_drift(struct result *result, const struct steps *steps)
{
    if (!(fabs(log(steps->late / steps->early)) >= log(LEAST_DRIFT)))
        return;
    struct table *table = ADD_TABLE(
        result, "drift", "Routines that drift, in one step", {"early", "Early", UNIT_SECONDS, 0},
        {"late", "Late", UNIT_SECONDS, 0}, {"region", "Routine", UNIT_REGION, 0});
    FOR_EACH (routine, steps->drift.routines.list)
        if (fabs(routine->seconds - routine->usual) >= LEAST_ROUTINE * steps->usual)
            ADD_ROW(table, FIGURE(routine->usual), MARKED(routine->seconds, marks_for(routine)),
                    FIGURE(routine->region));
}

static char *describe_loop(const struct survey *survey, const struct steps *steps)
{
    const struct region *regions = survey->run->regions.items, *owner = &regions[steps->owner];
    char *some = steps->process_count < survey->process_count
                     ? format_text(" %zu of the %zu processes have this loop.",
                                   steps->process_count, survey->process_count)
                     : NULL;
    char *text =
        format_text("A step lasts from one call of %s%s%s to the next.%s%s",
                    regions[steps->marker].name, owner->kind == KIND_ROOT ? "" : " in ",
                    owner->kind == KIND_ROOT ? "" : owner->name, some ?: "",
                    steps->reads_input
                        ? " Each reads input, so these are likely parts of that, and no time steps."
                        : "");
    free(some);
    return text;
}

static void answer(const struct question *question, struct result *result)
{
    const struct survey *survey = question->survey;
    struct steps steps = steps_of(survey->run, &survey->threads);
    if (!steps.process_count) {
        result->lead = format_text(
            "No time-step loop was found. It needs %d steps or more, each of which calls a routine "
            "with a probe, MPI or an OpenMP region. PROF_STEPS=ROUTINE names the routine that "
            "begins a step; in a program that was not rebuilt, give it to 'prof run --calls' too.",
            LEAST_STEPS);
        return;
    }
    result->lead = describe_loop(survey, &steps);
    add_figures(result, &steps);
    add_slowest(result, &steps, survey->run->ranks > 1 ? 0 : NOT_IN_TEXT);
    for (int is_for_text = 0; is_for_text < 2; is_for_text++) {
        add_routines(result, &steps, is_for_text);
        add_trend(result, &steps, is_for_text);
    }
    add_drift(result, &steps);
    steps_free(&steps);
}

static const struct analysis steps_analysis = {
    "steps", "the time steps: their trend, and the slowest with their routines", answer,
    .needs = SURVEY_ACTIVITIES, .is_by_process = true};
REGISTER(analysis, steps_analysis);

json_t *steps_json(struct run *run)
{
    bool has_steps = false;
    FOR_EACH (process, run->processes) {
        struct cursor in = process_content(process, SECTION_STEPS);
        has_steps |= cursor_left(&in) > 0;
    }
    if (!has_steps)
        return json_null();
    struct survey survey = survey_of(run, all_threads(run), steps_analysis.needs);
    struct result result = {0};
    answer(&(struct question){.survey = &survey}, &result);
    json_t *json = result_json(&result, &survey, (struct json_style){.row_limit = SIZE_MAX});
    result_free(&result);
    survey_free(&survey);
    return json;
}
