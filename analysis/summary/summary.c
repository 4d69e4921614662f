#include "analysis/summary/summary.h"

#include <math.h>

#include "analysis/analyses/crash.h"

#define LEAST_SAVING 0.005 /* seconds */
#define CHANCE_DELAY 0.05  /* seconds by which one thread may lag on any machine */
#define LEAST_SHARE 0.05
#define LEAST_HOT_SPOT 0.02

void add_figure(struct summary_section *section, const char *key, const char *label, enum unit unit,
                double value, char *detail)
{
    APPEND(section->figures, (struct summary_figure){key, label, unit, value, detail});
}

bool is_notable(const struct survey *survey, double seconds, double fraction, bool is_wait)
{
    if (is_wait)
        fraction += 2 * fraction * survey->starved + fmin(fraction, CHANCE_DELAY / survey->span);
    return seconds >= LEAST_SAVING && seconds >= fraction * survey->span;
}

const char *bound_label(enum bound bound)
{
    return (const char *[]){
        "compute",          "MPI", "I/O", "thread synchronisation", "blocked", "the GPU",
        "MPI start and end"}[bound];
}

static char *shape_of(const struct survey *survey)
{
    const struct run *run = survey->run;
    size_t hosts = run_host_count(run);
    size_t count = run->ranks ? (size_t)run->ranks : run->processes.count;
    const char *host = run_fact(run, "host");
    char *where = hosts > 1 ? format_text(", on %s hosts", with_commas((double)hosts).text)
                            : format_text("%s%s", *host ? ", on " : "", host);
    char *shape = format_text("%s %s, %s thread%s%s", with_commas((double)count).text,
                              run->ranks  ? count > 1 ? "ranks" : "rank"
                              : count > 1 ? "processes"
                                          : "process",
                              with_commas((double)survey->threads.count).text,
                              plural((double)survey->threads.count), where);
    free(where);
    return shape;
}

/* Returns the time that the shares are of. */
static double divide_time(struct summary *summary, const struct survey *survey)
{
    double *shares = summary->shares, whole = 0;
    FOR_EACH (worker, survey->workers) {
        whole += worker->total;
        double guessed_io = untracked_io_time(survey, worker);
        double blocked = fmax(0, blocked_time(worker) - guessed_io);
        summary->is_io_estimated |= guessed_io > 0;
        shares[BOUND_COMPUTE] +=
            fmax(0, useful_time(worker) - worker->io - worker->gpu - guessed_io - blocked);
        shares[BOUND_GPU] += worker->gpu;
        shares[BOUND_MPI] += worker->mpi;
        shares[BOUND_IO] += worker->io + guessed_io;
        shares[BOUND_THREADS] += worker->waiting;
        shares[BOUND_BLOCKED] += blocked;
        shares[BOUND_MPI_START] += worker->mpi_start + worker->mpi_end;
    }
    double in_files = fmin(shares[BOUND_MPI], survey->mpi.total.classes[MPI_CLASS_IO].time);
    shares[BOUND_MPI] -= in_files;
    shares[BOUND_IO] += in_files;
    for (enum bound bound = 0; bound < BOUND_COUNT; bound++) {
        if (bound != BOUND_MPI_START && shares[bound] > shares[summary->bound])
            summary->bound = bound;
    }
    for (enum bound bound = 0; bound < BOUND_COUNT; bound++)
        shares[bound] /= whole;
    if (!survey->io.is_tracked && shares[BOUND_IO] == 0)
        shares[BOUND_IO] = NAN;
    return whole;
}

static char *verdict_of(const struct summary *summary)
{
    if (isnan(summary->shares[BOUND_COMPUTE]))
        return copy_text("This run measured no time, so there is no verdict.");
    double percent = 100 * summary->shares[summary->bound];
    if (summary->bound == BOUND_BLOCKED)
        return format_text(
            "Mostly blocked (%.0f%% of the time): asleep, or waiting for %s.", percent,
            isnan(summary->shares[BOUND_IO]) ? "I/O, which PROF_TRACK_IO=1 would show"
                                             : "another process");
    if (summary->bound == BOUND_IO && summary->is_io_estimated)
        return format_text(
            "Bound by I/O (about %.0f%% of the time, judging by the kernel's counts).", percent);
    double start = summary->shares[BOUND_MPI_START];
    if (start > 0.5)
        return format_text(
            "Too short to judge: %.0f%% of the time is MPI's start and end. The rest "
            "is mostly %s.",
            100 * start, bound_label(summary->bound));
    return format_text("Bound by %s (%.0f%% of the time).", bound_label(summary->bound), percent);
}

static int hottest_first(const void *left, const void *right)
{
    return COMPARE(((const struct hot_spot *)right)->share, ((const struct hot_spot *)left)->share);
}

static void find_hot_spots(struct summary *summary, const struct survey *survey, double whole)
{
    FOR_EACH (total, survey->totals.regions) {
        double share = fmin(1, total->metrics->exclusive.total / whole);
        if (share >= LEAST_HOT_SPOT && is_own_work(&survey->run->regions.items[total->region]))
            APPEND(summary->hot_spots, (struct hot_spot){total->region, total->flags, share, NONE});
    }
    SORT(summary->hot_spots, hottest_first);
    if (summary->hot_spots.count > MOST_HOT_SPOTS)
        summary->hot_spots.count = MOST_HOT_SPOTS;
    FOR_EACH (spot, summary->hot_spots) {
        if (survey->run->regions.items[spot->region].kind != KIND_SAMPLE)
            continue;
        const struct region_total *total = totals_find(&survey->totals, spot->region);
        uint32_t user = routine_using(survey, total->metrics->exclusive.holder, spot->region);
        spot->user = user == spot->region ? NONE : user;
    }
}

static void add_cautions(struct summary *summary, const struct survey *survey)
{
    summary->was_starved = survey->starved >= WORRYING_SHARE;
    if (summary->was_starved)
        APPEND(summary->condition, format_text("Busy machine: the program had no CPU for %.0f%% of "
                                               "the time, which inflates every time below.",
                                               100 * survey->starved));
    double cost = measurement_cost(survey->run, &survey->totals);
    if (survey->totals.timed_calls && *run_fact(survey->run, "prof version") &&
        is_notable(survey, cost, WORRYING_SHARE, false))
        APPEND(summary->condition,
               format_text("Overhead: measuring took about %.0f%% of the time, most of it in "
                           "routines with many calls.",
                           100 * fmin(1, cost / survey->span)));
}

static int by_order(const void *left, const void *right)
{
    return COMPARE(((const struct summary_section *)left)->part->order,
                   ((const struct summary_section *)right)->part->order);
}

static void add_sections(struct summary *summary, const struct survey *survey)
{
    FOR_EACH_REGISTERED (summary_part, part) {
        struct summary_section section = {.part = part};
        part->describe(survey, &section);
        if (section.figures.count || section.note)
            APPEND(summary->sections, section);
    }
    SORT(summary->sections, by_order);
}

static int by_saving(const void *left, const void *right)
{
    return COMPARE(((const struct finding *)right)->saving, ((const struct finding *)left)->saving);
}

static void add_findings(struct summary *summary, const struct survey *survey)
{
    finding_list *findings = &summary->findings;
    FOR_EACH_REGISTERED (finder, finder)
        finder->find(survey, findings);
    SORT(*findings, by_saving);
    while (findings->count &&
           (findings->count > MOST_FINDINGS ||
            !is_notable(survey, findings->items[findings->count - 1].saving, LEAST_SHARE, false)))
        free(findings->items[--findings->count].evidence);
    FOR_EACH (finding, *findings)
        finding->saving = fmin(finding->saving, survey->span);
}

struct summary summary_of(struct run *run)
{
    struct survey survey = survey_of(run);
    struct summary summary = {
        .run = run, .shape = shape_of(&survey), .condition = run_condition(run, &survey.totals)};
    struct crash crash = find_crash(run);
    if (crash.process)
        APPEND(summary.condition, format_text("%s pprof shows where.", crash.description));
    crash_free(&crash);
    double whole = divide_time(&summary, &survey);
    summary.verdict = verdict_of(&summary);
    if (survey.slowest) {
        find_hot_spots(&summary, &survey, whole);
        add_cautions(&summary, &survey);
        add_sections(&summary, &survey);
        add_findings(&summary, &survey);
    }
    survey_free(&survey);
    return summary;
}

void summary_free(struct summary *summary)
{
    FOR_EACH (section, summary->sections) {
        FOR_EACH (figure, section->figures)
            free(figure->detail);
        free(section->figures.items);
        free(section->note);
    }
    FOR_EACH (finding, summary->findings)
        free(finding->evidence);
    text_list_free(&summary->condition);
    free(summary->shape);
    free(summary->verdict);
    free(summary->hot_spots.items);
    free(summary->sections.items);
    free(summary->findings.items);
}

struct figure figure_text(enum unit unit, double value)
{
    struct figure figure = {"not measured"};
    if (!isfinite(value))
        return figure;
    switch (unit) {
    case UNIT_SECONDS:
        return as_duration(value);
    case UNIT_BYTES:
        return as_bytes(value < 1000 ? round(value) : value);
    case UNIT_COUNT:
        return with_commas(value);
    case UNIT_BYTES_PER_SECOND:
        return as_rate(value);
    case UNIT_FRACTION:
        return as_percentage(value);
    case UNIT_RATIO:
        snprintf(figure.text, sizeof figure.text, "%.2f", value);
    }
    return figure;
}

uint32_t finding_place(const struct run *run, const struct finding *finding)
{
    return finding->region != NONE && run->regions.items[finding->region].line &&
                   (finding->routine == NONE ||
                    run->regions.items[finding->region].kind != KIND_SAMPLE)
               ? finding->region
           : finding->routine != NONE && *run->regions.items[finding->routine].file
               ? finding->routine
               : NONE;
}

char *finding_command(const struct finding *finding)
{
    return !strcmp(finding->view, "ranks") ? copy_text("prof outliers")
           : !strcmp(finding->view, "flat") || !strcmp(finding->view, "metrics")
               ? copy_text("pprof")
               : format_text("pprof --%s", finding->view);
}
