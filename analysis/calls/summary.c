/* The summary's rates of BLAS, LAPACK and FFTW, and its finding of calls too small to pay. */
#include <math.h>

#include "analysis/calls/sizes.h"
#include "analysis/summary/summary.h"

/* A product of two matrices of order 16. */
#define TINY_OPERATIONS 8192
#define MANY_CALLS 10000
#define LEAST_SHARE 0.1
/* What plain loops of fixed sizes reach on one core, in operations each second. */
#define PLAIN_RATE 10e9

enum {
    MOST_RATES = 3
};

static void describe(const struct survey *survey, struct summary_section *section)
{
    sized_list sizes = call_sizes_of(survey->run, &survey->threads);
    size_t count = 0;
    FOR_EACH (calls, sizes) {
        if (calls->is_inner || !(calls->operations > 0 && calls->seconds > 0) ||
            count == MOST_RATES)
            continue;
        char *size = size_text(calls);
        add_figure(
            &section->result, (const char *[MOST_RATES]){"first", "second", "third"}[count++],
            survey->run->regions.items[calls->region].name, UNIT_RATIO,
            calls->operations / calls->seconds / 1e9,
            format_text("GFLOP/s at size %s, in %s call%s, %s%s", size,
                        with_commas(calls->calls).text, plural(calls->calls),
                        calls->is_estimated ? "about " : "", as_duration(calls->seconds).text));
        free(size);
    }
    free(sizes.items);
}

static const struct summary_part sizes_part = {"sizes", "Library calls with the most time", 55,
                                               describe};
REGISTER(summary_part, sizes_part);

static bool is_tiny(const struct sized_calls *calls)
{
    return !calls->is_inner && calls->operations > 0 &&
           calls->operations <= TINY_OPERATIONS * calls->calls && calls->seconds > 0;
}

/* A probed routine comes before the samples' row of the same name. */
static uint32_t region_named(const struct run *run, const char *name)
{
    FOR_EACH (region, run->regions)
        if ((region->kind == KIND_ROUTINE || region->kind == KIND_SAMPLE) &&
            !strcmp(region->name, name))
            return (uint32_t)(region - run->regions.items);
    return NONE;
}

static void find(const struct survey *survey, finding_list *findings)
{
    if (!survey->workers.count)
        return;
    sized_list sizes = call_sizes_of(survey->run, &survey->threads);
    struct sized_calls all = {0};
    const struct sized_calls *worst = NULL;
    FOR_EACH (calls, sizes) {
        if (!is_tiny(calls))
            continue;
        all.calls += calls->calls;
        all.seconds += calls->seconds;
        all.operations += calls->operations;
        worst = worst ?: calls;
    }
    double share = fmin(1, share_of(all.seconds, survey->whole.total));
    double saving = time_of_share(survey, share) * (1 - all.operations / PLAIN_RATE / all.seconds);
    if (worst && all.calls >= MANY_CALLS && is_notable(survey, saving, LEAST_SHARE, false)) {
        char *size = size_text(worst);
        const char *name = survey->run->regions.items[worst->region].name;
        APPEND(*findings,
               (struct finding){
                   "tiny-calls", "Many tiny library calls", saving,
                   region_named(survey->run, worst->caller.routine), worst->region,
                   format_text("%s calls that are too small for a library take %.0f%% of the time. "
                               "Most of that is %s "
                               "calls of %s of size %s%s%s, at %.2f GFLOP/s.",
                               with_commas(all.calls).text, 100 * share,
                               with_commas(worst->calls).text, name, size,
                               *worst->caller.routine ? " from " : "", worst->caller.routine,
                               worst->operations / worst->seconds / 1e9),
                   strstr(name, "fftw") ? "Do many transforms in one call, with fftw_plan_many_dft."
                                        : "Join them into fewer and larger calls, use a batched "
                                          "routine, or write the loops "
                                          "out with fixed sizes.",
                   .view = "sizes"});
        free(size);
    }
    free(sizes.items);
}

static const struct finder tiny_calls = {find};
REGISTER(finder, tiny_calls);
