#include "analysis/summary/summary.h"

#include <math.h>

#include "analysis/analyses/crash.h"
#include "analysis/calls/patched.h"
#include "analysis/model/labels.h"
#include "analysis/sampling/samples.h"
#include "analysis/waits/call_sites.h"

#define LEAST_SAVING 0.005 /* seconds */
#define CHANCE_DELAY 0.05  /* seconds by which one thread may lag on any machine */
#define LEAST_SHARE 0.05
#define MANY_BROKEN_STACKS 0.05
#define LEAST_HOT_SPOT 0.02
#define MOSTLY_ASLEEP 0.8

bool is_notable(const struct survey *survey, double seconds, double fraction, bool is_wait)
{
    if (is_wait)
        fraction += fmin(fraction, CHANCE_DELAY / survey->span);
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
    double threads = 0;
    FOR_EACH (activity, survey->activities)
        threads += !is_dormant(activity) && !(activity->thread->flags & THREAD_OF_RUNTIME) &&
                   !is_outside_job(run, activity->thread->process);
    char *where = hosts > 1 ? format_text(", on %s hosts", with_commas((double)hosts).text)
                            : format_text("%s%s", *host ? ", on " : "", host);
    char *shape = format_text("%s %s, %s thread%s%s", with_commas((double)count).text,
                              run->ranks  ? count > 1 ? "ranks" : "rank"
                              : count > 1 ? "processes"
                                          : "process",
                              with_commas(threads).text, plural(threads), where);
    free(where);
    return shape;
}

static enum bound largest_part(const struct survey *survey)
{
    enum bound largest = BOUND_COMPUTE;
    for (enum bound bound = 0; bound < BOUND_MPI_START; bound++)
        largest = survey->shares[bound] > survey->shares[largest] ? bound : largest;
    return isnan(survey->shares[BOUND_COMPUTE]) ? BOUND_COUNT : largest;
}

/* The call that takes most of MPI's time, and the routine that makes it most. */
static char *chief_mpi_call(const struct survey *survey)
{
    const struct run *run = survey->run;
    FOR_EACH (routine, survey->mpi.routines) {
        const struct region *call = &run->regions.items[routine->region];
        if (starts_mpi(call) || ends_mpi(call) || routine->class == MPI_CLASS_IO)
            continue;
        const char *name = call->name;
        const struct thread *holder =
            totals_find(&survey->totals, routine->region)->metrics->exclusive.holder;
        uint32_t user = routine_using(survey, holder, routine->region);
        if (user == NONE)
            return format_text(", above all in %s", name);
        uint32_t place = place_of_call(survey->run, holder, routine->region, user) ?: user;
        const struct region *caller = &run->regions.items[user], *line = &run->regions.items[place];
        return line->line ? format_text(", above all in %s, called from %s (%s:%u)", name,
                                        name_before_place(run, user),
                                        relative_to_run(run, line->file), line->line)
                          : format_text(", above all in %s, called from %s", name, caller->name);
    }
    return copy_text("");
}

static char *verdict_of(const struct survey *survey, enum bound bound)
{
    if (!survey->workers.count)
        return copy_text("This run measured no time, so there is no verdict.");
    if (bound == BOUND_COUNT)
        return format_text("No verdict: %s not measured, so waiting cannot be told from computing.",
                           survey->misses_mpi ? "the ranks' MPI calls were"
                                              : "the threads' waits were");
    double percent = 100 * survey->shares[bound], start = survey->shares[BOUND_MPI_START];
    if (start > 0.5)
        return format_text(
            "Too short to judge: %.0f%% of the time is MPI's start and end. The rest is mostly %s.",
            100 * start, bound_label(bound));
    if (bound == BOUND_BLOCKED)
        return format_text("Mostly blocked (%.0f%% of the time): asleep, or waiting for %s.",
                           percent,
                           isnan(survey->shares[BOUND_IO]) ? "I/O, which PROF_TRACK_IO=1 would show"
                                                           : "another process");
    if (bound == BOUND_IO && survey->is_io_estimated)
        return format_text(
            "Bound by I/O (about %.0f%% of the time, judging by the kernel's counts).", percent);
    char *where = bound == BOUND_MPI ? chief_mpi_call(survey) : copy_text("");
    bool may_be_busy =
        (bound == BOUND_MPI || bound == BOUND_THREADS) && survey->starved >= WORRYING_SHARE;
    char *verdict =
        format_text("Bound by %s (%.0f%% of the time)%s.%s", bound_label(bound), percent, where,
                    may_be_busy ? " The busy machine may be the whole cause of that." : "");
    free(where);
    return verdict;
}

/* Where the program computes or, if it mostly sleeps, where it does that. */
static void find_hot_spots(struct summary *summary, const struct survey *survey)
{
    hot_spot_list spots = hot_spots_of(survey, 0, LEAST_HOT_SPOT);
    FOR_EACH (spot, spots) {
        const struct region *region = &survey->run->regions.items[spot->region];
        bool is_sleep = region->kind == KIND_WAIT && region_wait_cause(region) == NOT_WAITING;
        if (summary->hot_spots.count == MOST_HOT_SPOTS ||
            !(is_sleep || spot->asleep > MOSTLY_ASLEEP ? summary->bound == BOUND_BLOCKED
                                                       : is_own_work(region)))
            continue;
        const struct thread *holder =
            totals_find(&survey->totals, spot->region)->metrics->exclusive.holder;
        uint32_t user = region->kind == KIND_SAMPLE || region->kind == KIND_OPENMP || is_sleep ||
                                patched_binary(survey->run, spot->region)
                            ? routine_using(survey, holder, spot->region)
                            : NONE;
        APPEND(summary->hot_spots,
               (struct summary_spot){*spot, user == spot->region ? NONE : user});
    }
    free(spots.items);
}

static void add_cautions(struct summary *summary, const struct survey *survey)
{
    if (survey->starved >= WORRYING_SHARE)
        APPEND(summary->condition, format_text("Busy machine: the program had no CPU for %.0f%% of "
                                               "the time, which inflates every time below.",
                                               100 * survey->starved));
    const struct sampled_run *sampled = sampled_run_of(survey->run);
    double broken = sampled ? share_of(working_amount(survey, sampled->gap_region, 0).inclusive,
                                       survey->whole.total)
                            : 0;
    if (broken >= MANY_BROKEN_STACKS)
        APPEND(
            summary->condition,
            format_text("Broken stacks: %.0f%% of the time has unknown callers, so the inclusive "
                        "times of those callers are too low.",
                        100 * fmin(1, broken)));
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
        if (section.result.figures.count || section.result.note || section.unmeasured.what)
            APPEND(summary->sections, section);
    }
    SORT(summary->sections, by_order);
    size_t kept = 0;
    FOR_EACH (section, summary->sections) {
        if (section->unmeasured.what)
            APPEND(summary->unmeasured, section->unmeasured);
        if (section->result.figures.count || section->result.note)
            summary->sections.items[kept++] = *section;
    }
    summary->sections.count = kept;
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
    FOR_EACH (finding, *findings) {
        finding->saving = fmin(finding->saving, survey->span);
        if (finding->is_wait && survey->starved >= WORRYING_SHARE)
            finding->caveat = format_text(
                "The machine was busy, and %s of this may be waiting for a thread that had no CPU. "
                "Measure again with an idle core for each thread.",
                finding->saving > 2 * survey->starved * survey->span ? "some" : "all");
    }
}

/* To the verdict, a core that waits for memory is computing. */
static void qualify_verdict(struct summary *summary)
{
    const struct finding *first = summary->findings.count ? summary->findings.items : NULL;
    if (summary->bound != BOUND_COMPUTE || !first || !first->waits_for ||
        first->saving < summary->survey->span / 4)
        return;
    char *verdict = summary->verdict;
    summary->verdict = format_text("%s Most of that is spent waiting for the memory's %s.", verdict,
                                   first->waits_for);
    free(verdict);
}

struct summary summary_of(const struct survey *survey)
{
    struct run *run = survey->run;
    struct summary summary = {survey, run, shape_of(survey), run_condition(run, &survey->totals),
                              .bound = largest_part(survey)};
    struct crash crash = find_crash(run);
    if (crash.process)
        APPEND(summary.condition, format_text("%s pprof shows where.", crash.description));
    crash_free(&crash);
    summary.verdict = verdict_of(survey, summary.bound);
    if (survey->slowest) {
        find_hot_spots(&summary, survey);
        add_cautions(&summary, survey);
        add_sections(&summary, survey);
        add_findings(&summary, survey);
        qualify_verdict(&summary);
    }
    return summary;
}

void summary_free(struct summary *summary)
{
    FOR_EACH (section, summary->sections)
        result_free(&section->result);
    FOR_EACH (finding, summary->findings) {
        free(finding->evidence);
        free(finding->caveat);
    }
    free(summary->unmeasured.items);
    text_list_free(&summary->condition);
    free(summary->shape);
    free(summary->verdict);
    free(summary->hot_spots.items);
    free(summary->sections.items);
    free(summary->findings.items);
}

uint32_t finding_place(const struct run *run, const struct finding *finding)
{
    if (finding->place)
        return finding->place;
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
    if (!strcmp(finding->view, "waits"))
        return copy_text("prof waits");
    return is_listed(finding->view, "flat ranks metrics")
               ? copy_text("pprof")
               : format_text("pprof --%s", finding->view);
}
