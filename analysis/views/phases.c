/* pprof --phases and --phase */
#include "analysis/analyses/phases.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/model/path_text.h"
#include "analysis/views/view.h"
#include "instrumentor/support/errors.h"

enum {
    BAR_WIDTH = 40,
    DEEPEST_INDENT = 20
};

static void print_path(const struct phases *phases, const struct phase *phase)
{
    LIST_OF(const char *) names = {0};
    for (; phase; phase = phase->parent == NONE ? NULL : &phases->list.items[phase->parent])
        APPEND(names, phase->name);
    char *path = joined_path(names.items, names.count);
    print_name(stdout, path);
    free(path);
    free(names.items);
}

static void print_overview(const struct report *report, const struct phases *phases, size_t shown)
{
    double whole = phases->list.items->inclusive;
    printf("PHASES%s:\n%6s %12s %12s %13s  Phase\n",
           report->threads.count > 1 ? ", summed over threads" : "", "Share", "Inclusive", "Own",
           "Calls");
    for (const struct phase *phase = phases->list.items; phase < phases->list.items + shown;
         phase++) {
        printf("%5.1f%% %12s %12s %13s  %*s", 100 * share_of(phase->inclusive, whole),
               as_amount(report->run, report->metric, phase->inclusive).text,
               as_amount(report->run, report->metric, phase->own).text,
               with_commas((double)phase->calls).text,
               2 * (int)(phase->depth < DEEPEST_INDENT ? phase->depth : DEEPEST_INDENT), "");
        print_name(stdout, phase->name);
        puts(phase->iterations.count ? " (dynamic)" : "");
    }
    print_left_out(shown, phases->list.count);
}

static double per_call(const struct iteration *span)
{
    return span->calls ? span->inclusive / (double)span->calls : 0;
}

static void print_span(const struct report *report, const struct phase *phase,
                       const struct iteration *span, double largest)
{
    printf("%12s %13s  %-*.*s  ", as_amount(report->run, report->metric, per_call(span)).text,
           with_commas((double)span->calls).text, BAR_WIDTH,
           largest > 0 ? (int)lround(BAR_WIDTH * per_call(span) / largest) : 0,
           "########################################");
    print_name(stdout, phase->name);
    if (span->first == span->last)
        printf("[%" PRIu64 "]\n", span->first);
    else
        printf("[%" PRIu64 "-%" PRIu64 "]\n", span->first, span->last);
}

static void print_trend(const struct report *report, const struct phase *phase)
{
    iteration_list spans = phase_spans(phase, report->row_limit);
    double largest = 0;
    FOR_EACH (span, spans)
        largest = fmax(largest, per_call(span));
    printf("%12s %13s  %-*s  Iterations\n", "Per call", "Calls", BAR_WIDTH, "");
    FOR_EACH (span, spans)
        print_span(report, phase, span, largest);
    double drift = phase_drift(phase);
    if (drift > 0)
        printf("The last quarter of the iterations took %.2f times what the first did.\n", drift);
    free(spans.items);
}

static void print_phase(const struct report *report, const struct phases *phases,
                        const struct phase *phase)
{
    fputs("\nPHASE ", stdout);
    print_path(phases, phase);
    printf("%s%s:\n", phase->iterations.count ? ", all iterations" : "",
           report->threads.count > 1 ? ", summed over threads" : "");
    print_flat_table(report, &phase->flat);
    if (phase->iterations.count) {
        putchar('\n');
        print_trend(report, phase);
    }
}

static void print_phases(const struct report *report, const char *value)
{
    (void)value;
    struct phases phases = phases_of(report->run, &report->threads, report->metric, false);
    if (!phases.list.count) {
        puts("This profile has no call paths, and so no phases.");
        phases_free(&phases);
        return;
    }
    size_t shown = phases.list.count < report->row_limit ? phases.list.count : report->row_limit;
    print_overview(report, &phases, shown);
    for (size_t i = 0; i < shown; i++)
        print_phase(report, &phases, &phases.list.items[i]);
    if (phases.list.count == 1)
        puts("\nThe program marks no phases of its own; prof_phase_start does that.");
    phases_free(&phases);
}

static void print_one_phase(const struct report *report, const char *name)
{
    size_t found = 0;
    for (int keeps_instances = 0; keeps_instances <= 1 && !found; keeps_instances++) {
        struct phases phases =
            phases_of(report->run, &report->threads, report->metric, keeps_instances);
        FOR_EACH (phase, phases.list) {
            if (strcmp(phase->name, name) != 0)
                continue;
            print_phase(report, &phases, phase);
            found++;
        }
        phases_free(&phases);
    }
    if (!found)
        fail("there is no phase '%s'; --phases lists them", name);
}

static const struct view all_phases = {"phases", NULL, "a flat profile under each phase",
                                       print_phases, .follows_metric = true};
static const struct view one_phase = {"phase", "NAME",
                                      "one phase, or one iteration such as 'step[7]'",
                                      print_one_phase, .follows_metric = true};
REGISTER(view, all_phases);
REGISTER(view, one_phase);
