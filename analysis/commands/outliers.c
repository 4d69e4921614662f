#include "analysis/analyses/outliers.h"

#include "analysis/analyses/condition.h"
#include "analysis/analyses/naming.h"
#include "analysis/commands/command.h"
#include "analysis/exporters/excerpt.h"
#include "analysis/json/comparisons.h"
#include "analysis/json/model.h"
#include "analysis/readers/open.h"
#include "analysis/trace/findings.h"
#include "analysis/views/view.h"

static void print_traits(const struct run *run, const struct traits *traits, bool has_usual)
{
    for (const struct trait *trait = traits->items; trait < traits->items + traits->count;
         trait++) {
        printf("    %10s", as_amount(run, 0, trait->amount).text);
        if (has_usual)
            printf(" against %-10s", as_amount(run, 0, trait->usual).text);
        fputs("  ", stdout);
        print_region(run, trait->region, true);
        putchar('\n');
    }
}

static void print_class(const struct run *run, const struct thread_class *class, size_t number)
{
    char *members = thread_list_text(run, &class->members);
    char *exemplar = thread_name(run, class->exemplar);
    printf("Class %zu: %s", number, members);
    if (class->members.count > 1)
        printf(" (%zu, typically %.1f%% from their median). Exemplar: %s", class->members.count,
               100 * class->radius, exemplar);
    puts(number == 1 ? ". Most time is in:" : ". Against class 1:");
    print_traits(run, &class->traits, number > 1);
    free(members);
    free(exemplar);
}

static void print_outliers(const struct run *run, const struct outliers *result, size_t limit)
{
    printf("CLASSES of behaviour among %zu thread%s:\n", result->thread_count,
           plural((double)result->thread_count));
    size_t shown = 0;
    for (; shown < result->classes.count && shown < limit; shown++)
        print_class(run, &result->classes.items[shown], shown + 1);
    print_left_out(shown, result->classes.count);
    puts(result->outliers.count ? "\nOUTLIERS, by the part of the time that they spend differently:"
                                : "\nThere are no outliers.");
    for (shown = 0; shown < result->outliers.count && shown < limit; shown++) {
        const struct outlier *outlier = &result->outliers.items[shown];
        char *name = thread_name(run, outlier->thread);
        printf("%s: %.1f%% from class %zu\n", name, 100 * outlier->distance,
               outlier->nearest_class + 1);
        free(name);
        print_traits(run, &outlier->traits, true);
    }
    print_left_out(shown, result->outliers.count);
}

static void keep_notable(const struct run *run, const struct outliers *result,
                         const char *directory)
{
    thread_list threads = {0};
    FOR_EACH (class, result->classes)
        APPEND(threads, class->exemplar);
    FOR_EACH (outlier, result->outliers)
        APPEND(threads, outlier->thread);
    size_t count = write_excerpt(run, &threads, directory);
    warn("wrote %zu of the %zu processes to %s", count, run->processes.count, directory);
    free(threads.items);
}

static int outliers_main(const struct command *command, int argc, char **argv)
{
    bool as_json = false;
    const char *rows = NULL, *least = NULL, *directory = NULL;
    const struct command_option options[] = {
        {0, "tolerance", "PERCENT", "ignore differences below this part of the time (3%)",
         .text = &least},
        {0, "keep", "DIRECTORY", "write a run with only the exemplars and outliers",
         .text = &directory},
        ROWS_OPTION(rows),
        JSON_OPTION(as_json),
    };
    const char *argument = parse_options_and_run(command, argc, argv, options, COUNT_OF(options));
    size_t limit = row_limit(rows, usual_rows(as_json));
    double tolerance = least ? option_percentage("--tolerance", least) : USUAL_TOLERANCE;
    struct run *run = run_open(argument);
    warn_of_shortfall(run);
    struct trace_findings *traced = trace_findings_new(run);
    struct outliers result = outliers_of(run, tolerance);
    if (as_json) {
        struct outliers listed = result;
        listed.classes = FIRST_OF(result.classes, limit);
        listed.outliers = FIRST_OF(result.outliers, limit);
        json_print(stdout,
                   JSON_ADD(outliers_json(run, &listed), {"run", run_json(run)},
                            {"trace", traced ? trace_findings_json(traced, limit) : json_null()}));
    } else {
        print_outliers(run, &result, limit);
        putchar('\n');
        if (traced)
            trace_findings_print(traced, run, limit);
        else
            puts("System noise was not measured: run with PROF_TRACE=1.");
    }
    if (directory)
        keep_notable(run, &result, directory);
    trace_findings_free(traced);
    outliers_free(&result);
    run_close(run);
    return 0;
}

static const struct command outliers_command = {
    "outliers", "[RUN]", "Group the ranks and threads by behaviour, and find the odd ones",
    .main = outliers_main};
REGISTER(command, outliers_command);
