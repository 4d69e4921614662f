/* What Java, Julia or Python spent on collecting garbage and on compiling. */
#include "analysis/summary/summary.h"

#include "runtime/format/jit_sections.h"

#define NOTABLE_SHARE 0.1
#define LEAST_SECONDS 0.04 /* ten samples */

struct work {
    uint32_t region;
    double all, held_up; /* seconds, on all threads and on the working ones */
};

static struct work work_of(const struct survey *survey, const char *row)
{
    struct work work = {.region = NONE};
    FOR_EACH (total, survey->totals.regions) {
        const struct region *region = &survey->run->regions.items[total->region];
        if (region->kind == KIND_SAMPLE && !strcmp(region->name, row))
            work = (struct work){total->region, total->metrics->inclusive.total,
                                 working_amount(survey, total->region, 0).inclusive};
    }
    return work;
}

static void add_work(const struct survey *survey, struct result *result, const char *key,
                     const char *label, const char *row)
{
    struct work work = work_of(survey, row);
    if (work.region == NONE)
        return;
    double aside = work.all - work.held_up;
    add_figure(result, key, label, UNIT_SECONDS, work.held_up,
               format_text("%s of the program's time%s%s%s",
                           as_percentage(work.held_up / survey->whole.total).text,
                           aside > 0 ? "; " : "", aside > 0 ? as_duration(aside).text : "",
                           aside > 0 ? " more on other threads" : ""));
}

static void describe(const struct survey *survey, struct summary_section *section)
{
    add_work(survey, &section->result, "garbage_collection", "Garbage collection",
             ROW_OF_COLLECTOR);
    add_work(survey, &section->result, "compilation", "Compilation", ROW_OF_COMPILER);
}

static const struct summary_part runtime_part = {"runtime", "Language runtime", 62, describe};
REGISTER(summary_part, runtime_part);

static void add_finding(const struct survey *survey, finding_list *findings, const char *row,
                        struct finding finding)
{
    struct work work = work_of(survey, row);
    double share = share_of(work.held_up, survey->whole.total);
    if (share < NOTABLE_SHARE || work.held_up < LEAST_SECONDS)
        return;
    finding.saving = time_of_share(survey, share);
    finding.region = NONE;
    finding.routine =
        survey->slowest ? routine_using(survey, survey->slowest->thread, work.region) : NONE;
    finding.evidence =
        format_text("The program's threads spent %.0f%% of their time on it.", 100 * share);
    finding.view = "tree";
    APPEND(*findings, finding);
}

static void find(const struct survey *survey, finding_list *findings)
{
    add_finding(
        survey, findings, ROW_OF_COLLECTOR,
        (struct finding){
            "garbage-collection", "Garbage collection",
            .advice =
                "Allocate less in the routines that call it, by reusing "
                "arrays and objects, or allow a larger heap (in Python, by gc.set_threshold)."});
    add_finding(survey, findings, ROW_OF_COMPILER,
                (struct finding){"compilation", "Compilation",
                                 .advice = "Measure a longer run, or move the code into a package "
                                           "that is compiled beforehand."});
}

static const struct finder runtime_finder = {find};
REGISTER(finder, runtime_finder);
