/* The summary's findings that rest on a --prof-dependences run: loops for threads, and false
 * sharing. */
#include "analysis/loops/parallel_findings.h"

#include <math.h>
#include <string.h>

#include "analysis/loops/dependences.h"

char *directive_on_one_line(const char *directive)
{
    char *text = copy_text(directive), *out = text;
    for (const char *at = directive; *at;) {
        const char *rest = after(after(at, " &") ?: at, "\n!$omp&");
        if (rest)
            at = rest;
        else
            *out++ = *at++;
    }
    *out = '\0';
    return text;
}

static void find_parallel_loop(const struct survey *survey, const struct loop_report *report,
                               const struct hot_loop *loop, finding_list *findings)
{
    const struct loop_level *best = NULL;
    FOR_EACH (level, loop->levels)
        if (level->is_outermost && level->gain >= LEAST_GAIN &&
            (!best || level->seconds > best->seconds))
            best = level;
    if (!best || is_within_advised_loop(report, loop))
        return;
    char *directive = directive_on_one_line(best->directive), *coverage = coverage_text(best->seen);
    char *advice = format_text(
        "Put \"%s\" before line %u, and build with OpenMP.%s", directive, best->line,
        best->dependence == DEPENDENCE_REDUCTION
            ? " Its terms will be combined in another order, which may change the rounding."
            : "");
    APPEND(
        *findings,
        (struct finding){
            "parallel-loop", "Loop that could run in parallel",
            best->seconds / fmax(loop->figures.threads, 1) * (1 - 1 / best->gain),
            loop->figures.routine, loop->figures.region,
            format_text("The trips of the loop at line %u are independent%s for the input that was "
                        "run; prof %s. "
                        "On %u threads it could be up to %.1f times as fast%s.",
                        best->line,
                        best->dependence == DEPENDENCE_REDUCTION ? ", apart from a reduction," : "",
                        coverage, report->threads, best->gain,
                        loop->bottleneck == BOTTLENECK_BANDWIDTH
                            ? ", or less, since cores share the bandwidth"
                            : ""),
            run_own(survey->run, advice), .view = "loops"});
    free(directive);
    free(coverage);
}

/* The timed loop that holds the line; NULL if there is none. */
static const struct hot_loop *loop_holding(const struct loop_report *report, struct code_line place)
{
    FOR_EACH (loop, report->loops) {
        const struct region *region = &report->run->regions.items[loop->figures.region];
        if (!strcmp(basename(region->file), basename(place.file)) && region->line <= place.line &&
            place.line <= region->last_line)
            return loop;
    }
    return NULL;
}

static void find_false_sharing(const struct survey *survey, const struct loop_report *report,
                               finding_list *findings)
{
    const struct hot_loop *blamed = NULL;
    FOR_EACH (write, FIRST_OF(report->watched.false_sharing, MOST_HOT_SPOTS)) {
        const struct hot_loop *loop = loop_holding(report, write->place);
        bool is_first = write == report->watched.false_sharing.items;
        if (!is_first && (!loop || loop == blamed))
            continue;
        /* A line in a routine that a loop calls is put down to the hottest loop that has threads.
         */
        FOR_EACH (other, report->loops)
            loop = !loop && other->figures.threads > 1 ? other : loop;
        if (!(blamed = loop))
            continue;
        double seconds = fmin(survey->span, loop->figures.seconds / fmax(loop->figures.threads, 1));
        APPEND(*findings,
               (struct finding){
                   "false-sharing", "False sharing between threads", seconds / 2,
                   loop->figures.routine, loop->figures.region, false_sharing_text(write),
                   "Let each thread work in a variable of its own and store the result once, "
                   "or keep the threads' elements 64 bytes apart.",
                   .view = "loops"});
    }
}

void find_parallel_findings(const struct survey *survey, const struct loop_report *report,
                            finding_list *findings)
{
    FOR_EACH (loop, report->loops)
        find_parallel_loop(survey, report, loop, findings);
    find_false_sharing(survey, report, findings);
}
