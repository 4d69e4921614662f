/* The time steps in the summary: their number, spikes among them, and drift. */
#include <math.h>

#include "analysis/steps/steps.h"
#include "analysis/summary/summary.h"

#define LEAST_SHARE 0.05
/* A loop whose trips all differ, such as one over files, has no usual step. */
#define LEAST_FOR_SPIKES 10
#define MOST_SPIKES 0.26
#define LEAST_USUAL_SHARE 0.001
#define USUAL_WORK 0.1 /* of a usual step */
#define LEAST_DRIFT 1.25
#define STEADY_GROWTH 1.04 /* in each quarter */
#define LEAST_SEEN 0.02    /* seconds, which is several samples */
/* In steps below this many seconds, a wait for a processor is a spike, and so no part of the drift.
 */
#define SHORT_STEP 0.001
#define EXCESS_PER_CPU_WAIT 4

/* Calls that mostly come in bursts, as those of an allocator do, begin no steps. */
static bool are_time_steps(const struct steps *steps)
{
    return steps->process_count && !steps->reads_input &&
           steps->usual >= SHORTEST_STEP * 1e-6 / 2 &&
           steps->usual * steps->measured >= LEAST_USUAL_SHARE * steps->seconds;
}

/* One rank that waits for a processor holds up all. */
static bool is_beyond_noise(const struct survey *survey, double excess)
{
    double cpu_wait = 0;
    FOR_EACH (process, survey->run->processes)
        cpu_wait += process->cpu_wait;
    return excess > EXCESS_PER_CPU_WAIT * cpu_wait && excess >= LEAST_SEEN;
}

static char *place_of(const struct survey *survey, const struct step_comparison *comparison)
{
    if (!comparison->path)
        return copy_text("");
    const char *path = comparison->path;
    return survey->run->ranks > 1 && comparison->thread->process->rank >= 0
               ? format_text(" Most of the extra time is in %s, on rank %d.", path,
                             comparison->thread->process->rank)
               : format_text(" Most of the extra time is in %s.", path);
}

static void add_finding(const struct survey *survey, finding_list *findings, struct finding finding,
                        const struct step_comparison *comparison)
{
    char *place = place_of(survey, comparison), *start = finding.evidence;
    finding.evidence = format_text("%s%s", start, place);
    finding.routine = comparison->path ? comparison->users_routine : NONE;
    finding.region = comparison->path ? comparison->routines.list.items->region : NONE;
    finding.view = "steps";
    APPEND(*findings, finding);
    free(start);
    free(place);
}

static bool is_seen_working(const struct slow_step *step)
{
    double seen = step->comparison.routines.seen;
    return seen >= LEAST_SEEN && seen > SPIKE_FACTOR * step->usual;
}

/* Those with at least a quarter of its extra time. */
static char *describe_others(const struct steps *steps, const struct slow_step *worst)
{
    size_t count = 0;
    FOR_EACH (step, steps->slowest)
        count += step != worst && step->is_spike &&
                 4 * (step->seconds - step->usual) >= worst->seconds - worst->usual;
    return count ? format_text(" %s%zu more step%s like it.",
                               count + 1 == SLOWEST_STEPS ? "At least " : "", count,
                               count > 1 ? "s are" : " is")
                 : copy_text("");
}

static const char *spike_advice(const struct slow_step *step)
{
    const struct step_comparison *comparison = &step->comparison;
    if (comparison->path && comparison->routines.list.items->usual >= USUAL_WORK * step->usual)
        return "Other steps spend time there too, so see what sets the amount, such as a solver's "
               "iterations. If the steps are meant to differ, there is nothing to save.";
    return "See what such a step does that the others do not. Output, checkpoints and remeshing "
           "can be done less often, or while the next steps run.";
}

/* The first step warms up, and may hold the end of the start-up. On a busy machine, only the spikes
   count in which samples saw the work. */
static void find_spikes(const struct survey *survey, const struct steps *steps,
                        finding_list *findings)
{
    double excess = steps->spike_excess, seen_excess = 0;
    size_t seen_count = 0, later_steps = 0;
    const struct slow_step *worst = NULL, *worst_seen = NULL;
    FOR_EACH (step, steps->slowest) {
        later_steps += step->number > 1;
        if (!step->is_spike)
            continue;
        if (step->number == 1) {
            excess -= step->seconds - step->usual;
            continue;
        }
        worst = worst ?: step;
        if (is_seen_working(step)) {
            worst_seen = worst_seen ?: step;
            seen_count++;
            seen_excess += step->seconds - step->usual;
        }
    }
    bool is_clear = is_beyond_noise(survey, excess);
    if (steps->count < LEAST_FOR_SPIKES ||
        (is_clear && steps->spikes > MOST_SPIKES * steps->measured))
        return;
    if (!is_clear && seen_count < later_steps) {
        worst = worst_seen;
        excess = seen_excess;
    }
    if (!worst || !is_notable(survey, excess, LEAST_SHARE, true))
        return;
    char *others = describe_others(steps, worst);
    add_finding(survey, findings,
                (struct finding){
                    "step-spike", "Spikes in the time steps", excess,
                    .evidence = format_text(
                        "Step %s took %s, %.*f times as long as the steps around it.%s",
                        with_commas((double)worst->number).text, as_duration(worst->seconds).text,
                        worst->seconds < 10 * worst->usual, worst->seconds / worst->usual, others),
                    .advice = spike_advice(worst)},
                &worst->comparison);
    free(others);
}

/* A processor's own speed jumps with its clock and with the load on its other hardware thread. So
   a small drift counts only if it is steady. */
static bool has_drift(const struct steps *steps)
{
    double least = steps->least_growth >= STEADY_GROWTH ? LEAST_DRIFT : SPIKE_FACTOR;
    return steps->late >= least * steps->early;
}

static void find_drift(const struct survey *survey, const struct steps *steps,
                       finding_list *findings)
{
    if (!has_drift(steps))
        return;
    double excess = steps->seconds - steps->spike_excess - steps->measured * steps->early;
    const struct step_comparison *drift = &steps->drift;
    bool is_seen = drift->usual_seen * (double)steps->count / 4 >= LEAST_SEEN &&
                   drift->routines.seen >= LEAST_DRIFT * drift->usual_seen;
    if ((!is_seen && steps->late > SHORT_STEP && !is_beyond_noise(survey, excess)) ||
        !is_notable(survey, excess, LEAST_SHARE, true))
        return;
    add_finding(
        survey, findings,
        (struct finding){
            "step-drift", "Steps grow slower", excess,
            .evidence = format_text(
                "A step takes %s in the last quarter of the %s steps, %.2f times as long as "
                "in the first.",
                as_duration(steps->late).text, with_commas((double)steps->count).text,
                steps->late / steps->early),
            .advice = "Look for what grows there: a list that is never emptied, a solver "
                      "that needs more iterations, or work that gathers on a few ranks."},
        drift);
}

static void find(const struct survey *survey, finding_list *findings)
{
    struct steps steps = steps_of(survey->run, &survey->threads);
    if (are_time_steps(&steps)) {
        find_spikes(survey, &steps, findings);
        find_drift(survey, &steps, findings);
    }
    steps_free(&steps);
}

static void describe(const struct survey *survey, struct summary_section *section)
{
    struct steps steps = steps_of(survey->run, &survey->threads);
    if (are_time_steps(&steps) && steps.count >= LEAST_FOR_SPIKES && steps.slowest.count &&
        2 * steps.seconds >= survey->span)
        add_figure(&section->result, "steps", "Steps", UNIT_COUNT, (double)steps.count,
                   format_text("usually of %s, and of %s at most; see pprof --steps",
                               as_duration(steps.usual).text,
                               as_duration(steps.slowest.items->seconds).text));
    steps_free(&steps);
}

static const struct summary_part steps_part = {"steps", "Time steps", 45, describe};
REGISTER(summary_part, steps_part);

static const struct finder steps_finder = {find};
REGISTER(finder, steps_finder);
