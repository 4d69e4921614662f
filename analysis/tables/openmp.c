/* pprof --openmp: threads' work and waiting. */
#include <math.h>

#include "analysis/analyses/naming.h"
#include "analysis/tables/analysis.h"

static void add_part(struct table *table, const struct survey *survey, double seconds,
                     const char *lead, const char *name)
{
    char *text = format_text("%s%s", lead, name);
    if (seconds > 0)
        ADD_ROW(table, FIGURE(seconds), FIGURE(seconds / survey->whole.total), TEXT(text));
    free(text);
}

static void add_division(const struct survey *survey, struct result *result)
{
    const struct thread_activity *whole = &survey->whole;
    struct table *table = ADD_TABLE(
        result, "division", "Time of the working threads", {"time", "Time", UNIT_SECONDS, IS_SUM},
        {"share", "Share", UNIT_FRACTION, 0}, {"part", "Part", UNIT_TEXT, 0});
    table->is_whole = true;
    add_part(table, survey, whole->total - waiting_time(whole), "", "work");
    for (enum wait_cause cause = 0; cause < WAIT_CAUSE_COUNT; cause++)
        add_part(table, survey, whole->waits[cause], "waiting: ", wait_cause_name(cause));
    add_part(table, survey, whole->behind_mpi, "waiting: ", "idle during MPI calls");
    add_part(table, survey, whole->asleep, "waiting: ", "asleep");
}

static void add_threads(const struct survey *survey, struct result *result)
{
    struct table *table =
        ADD_TABLE(result, "threads", "Working threads", {"name", "Thread", UNIT_TEXT, 0},
                  {"waiting", "Waiting", UNIT_SECONDS, 0}, {"work", "Work", UNIT_SECONDS, 0},
                  {"share", "Working", UNIT_FRACTION, 0});
    table->use = survey->workers.count > 1 ? SHOWN_EVERYWHERE : ONLY_AS_DATA;
    FOR_EACH (worker, survey->workers) {
        char *name = thread_name(survey->run, worker->thread);
        double work = worker->total - waiting_time(worker);
        ADD_ROW(table, TEXT(name), FIGURE(waiting_time(worker)), FIGURE(work),
                FIGURE(work / worker->total));
        free(name);
    }
}

static void add_regions(const struct question *question, const struct threading *threading,
                        struct result *result)
{
    enum unit unit = metric_unit(question->survey->run, question->metric);
    struct table *table =
        ADD_TABLE(result, "teams", "Parallel regions", {"elapsed", "Elapsed", unit, 0},
                  {"exclusive", "Exclusive", unit, IS_SUM | NOT_IN_TEXT},
                  {"inclusive", "Inclusive", unit, IS_SUM | NOT_IN_TEXT},
                  {"instances", "Times run", UNIT_COUNT, 0}, {"threads", "Threads", UNIT_COUNT, 0},
                  {"work", "Work", unit, IS_SUM}, {"waiting", "Waiting", unit, IS_SUM},
                  {"imbalance", "Imbalance", UNIT_FRACTION, 0},
                  {"region", "Region", UNIT_REGION, 0}, {"caller", "In", UNIT_REGION, IS_CALLER});
    FOR_EACH (team, threading->regions) {
        const struct region_total *total = totals_find(&question->survey->totals, team->region);
        const struct metric_total *amounts =
            total ? &total->metrics[question->metric] : &(struct metric_total){0};
        ADD_ROW(table, FIGURE(team->elapsed), FIGURE(amounts->exclusive.total),
                FIGURE(amounts->inclusive.total), FIGURE(team->instances), FIGURE(team->threads),
                FIGURE(team->work), FIGURE(team->waiting), FIGURE(team->imbalance),
                FIGURE(team->region), FIGURE(team->routine));
    }
}

static void add_waits(enum unit unit, const struct threading *threading, struct result *result)
{
    struct table *table = ADD_TABLE(
        result, "sites", "Waits", {"time", "Waiting", unit, IS_SUM | IS_LEADING},
        {"calls", "Calls", UNIT_COUNT, IS_SUM}, {"threads", "Threads", UNIT_COUNT, 0},
        {"each", "Per call", unit, 0}, {"region", "Place", UNIT_REGION, 0},
        {"caller", "In", UNIT_REGION, IS_CALLER}, {"cause", "Cause", UNIT_TEXT, NOT_IN_TEXT});
    FOR_EACH (wait, threading->waits)
        ADD_ROW(table, FIGURE(wait->time), FIGURE(wait->calls), FIGURE(wait->threads),
                FIGURE(wait->time / (double)wait->calls), FIGURE(wait->region),
                FIGURE(wait->routine), TEXT(wait_cause_name(wait->cause)));
}

static void answer_threads(const struct question *question, struct result *result)
{
    const struct survey *survey = question->survey;
    const struct threading *threading = &survey->threading[question->metric];
    enum unit unit = metric_unit(survey->run, question->metric);
    if (!threading->thread_count ||
        (!threading->regions.count && !threading->waits.count && !survey->whole.waiting)) {
        result->lead = copy_text("No OpenMP region, and no wait between threads, was recorded.");
        return;
    }
    add_figure(result, "waiting", "Waiting in all", UNIT_SECONDS, waiting_time(&survey->whole),
               format_text("%s of the working threads' time",
                           as_percentage(waiting_time(&survey->whole) / survey->whole.total).text))
        ->traits = IS_SUM;
    if (threading->parallel > 0) {
        const char *first = threading->process_count > 1 ? "on the mean process's first thread"
                                                         : "on the first thread";
        double elapsed = threading->serial + threading->parallel;
        add_figure(result, "parallel", "In parallel regions", unit, threading->parallel,
                   copy_text(first))
            ->traits = NOT_IN_TEXT;
        add_figure(result, "serial", "Serial", unit, threading->serial, copy_text(first))->traits =
            NOT_IN_TEXT;
        result->lead = format_text(
            "Serial: %s, or %s of the first thread's %s, is outside parallel regions.",
            figure_text(unit, threading->serial).text,
            as_percentage(threading->serial / elapsed).text, figure_text(unit, elapsed).text);
    }
    add_division(survey, result);
    add_regions(question, threading, result);
    add_waits(unit, threading, result);
    add_threads(survey, result);
}

static const struct analysis openmp = {
    "openmp", "threads' work and waiting, by parallel region and by cause", answer_threads,
    SURVEY_THREADING | SURVEY_TOTALS, .follows_metric = true};
REGISTER(analysis, openmp);
