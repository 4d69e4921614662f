#include "analysis/analyses/diff.h"

#include <math.h>

#include "analysis/commands/comparing.h"
#include "analysis/json/comparisons.h"
#include "analysis/views/view.h"

static struct figure amount_text(const struct diff *diff, double amount)
{
    return diff->series->is_time    ? as_duration(amount)
           : diff->series->is_bytes ? as_bytes(amount)
                                    : with_commas(amount);
}

static struct figure step_text(const struct diff *diff, const struct change *change)
{
    double step = change->after.mean - change->before.mean;
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%c%.30s", step < 0 ? '-' : '+',
             amount_text(diff, fabs(step)).text);
    return figure;
}

static struct figure ratio_text(const struct change *change)
{
    double ratio = relative_change(change);
    struct figure figure = {"new"};
    if (change->after.mean == 0 && change->calls_after == 0)
        strcpy(figure.text, "gone");
    else if (ratio < 9)
        snprintf(figure.text, sizeof figure.text, "%+.1f%%", 100 * ratio);
    else if (isfinite(ratio))
        snprintf(figure.text, sizeof figure.text, "%.30sx", with_commas(round(1 + ratio)).text);
    return figure;
}

static void print_side(const struct diff *diff, const char *title, const struct series_run *first,
                       struct sample total)
{
    printf("%-7s %s", title, amount_text(diff, total.mean).text);
    if (total.count > 1)
        printf(" +- %s over %zu runs, from", amount_text(diff, total.deviation).text, total.count);
    fputs(total.count > 1 ? " " : "  ", stdout);
    print_name(stdout, first->path);
    putchar('\n');
}

static void print_total(const struct diff *diff)
{
    const struct change *total = &diff->total;
    print_side(diff, "Before", diff->series->runs.items, total->before);
    print_side(diff, "After", diff->series->runs.items + diff->before_count, total->after);
    print_name(stdout, diff->series->metric);
    printf(" changed by %s (%s): ", step_text(diff, total).text, ratio_text(total).text);
    if (diff->broken) {
        fputs("no verdict, since ", stdout);
        print_name(stdout, diff->broken->path);
        puts(" is not a whole run.");
        if (diff->broken->shortfall)
            print_paragraph(stdout, "", diff->broken->shortfall);
        return;
    }
    fputs(total->verdict <= CHANGE_SLIGHT   ? "about the same"
          : total->verdict == CHANGE_NOISE  ? "within the noise"
          : diff->series->is_time           ? change_verdict_name(total->verdict)
          : total->verdict == CHANGE_SLOWER ? "more"
                                            : "less",
          stdout);
    if (isnan(total->chance) && !diff->series->is_time)
        puts(".");
    else if (isnan(total->chance))
        puts(".\nWith one run a side, change cannot be told from noise. Give repeats, as in\n"
             "prof diff A1 A2 A3 " DIVIDER " B1 B2 B3, or prof diff --all DIRECTORY DIRECTORY.");
    else
        printf(" (p = %.2g).\n", total->chance);
}

/* A mean over ranks and repeats, so a routine that only one rank calls has a fraction. */
static struct figure calls_text(double calls)
{
    struct figure figure = with_commas(calls);
    if (calls < 10)
        snprintf(figure.text, sizeof figure.text, "%.2g", calls);
    return figure;
}

static void print_change(const struct diff *diff, const struct series_table *table,
                         const struct change *change, size_t limit)
{
    const struct series *series = diff->series;
    printf("%12s %9s %12s %12s  ", step_text(diff, change).text, ratio_text(change).text,
           amount_text(diff, change->before.mean).text, amount_text(diff, change->after.mean).text);
    if (table == &series->paths) {
        char *path = series_path_text(series, change->entry);
        print_call_path(path, limit);
        free(path);
    } else {
        print_with_place(&series->regions.items[change->entry]);
    }
    /* Samples give a time without calls. */
    bool are_counted = (change->calls_before > 0 || change->before.mean == 0) &&
                       (change->calls_after > 0 || change->after.mean == 0);
    struct figure before = calls_text(change->calls_before),
                  after = calls_text(change->calls_after);
    if (are_counted && strcmp(before.text, after.text) != 0)
        printf("  (calls: %s to %s)", before.text, after.text);
    putchar('\n');
}

static void print_changes(const struct diff *diff, const char *what,
                          const struct series_table *table, const change_list *changes,
                          size_t limit)
{
    size_t count = 0, noisy = 0;
    FOR_EACH (change, *changes) {
        noisy += change->verdict == CHANGE_NOISE;
        if (change->verdict < CHANGE_SLOWER)
            continue;
        if (!count)
            printf("\nCHANGES BY %s, %s:\n%12s %9s %12s %12s  Name\n", what,
                   diff->series->is_inclusive ? "inclusive" : "exclusive", "Change", "", "Before",
                   "After");
        if (count++ < limit)
            print_change(diff, table, change, limit);
    }
    if (!count)
        printf("\nCHANGES BY %s: none that matters.\n", what);
    print_left_out(limit, count);
    if (noisy)
        printf("%zu more differ%s by no more than the repeats do.\n", noisy, noisy == 1 ? "s" : "");
}

static void print_facts(const struct diff *diff)
{
    puts(diff->facts.count ? "\nMETADATA that differs:" : "\nThe metadata is the same.");
    FOR_EACH (fact, diff->facts) {
        const char *parts[] = {"  ",   fact->name,
                               ": ",   fact->before && *fact->before ? fact->before : "(none)",
                               " -> ", fact->after && *fact->after ? fact->after : "(none)"};
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            print_name(stdout, parts[i]);
        putchar('\n');
    }
}

static void print_diff(const struct diff *diff, size_t limit)
{
    print_caution(diff->series);
    print_total(diff);
    shorten_names(limit != SIZE_MAX);
    if (!diff->series->is_bytes)
        print_changes(diff, "ROUTINE", &diff->series->routines, &diff->routines, limit);
    if (diff->series->has_paths && !diff->series->is_bytes)
        print_changes(diff, "CALL PATH", &diff->series->paths, &diff->paths, limit);
    print_facts(diff);
}

struct gate {
    bool passes;
    char *reason;
};

static struct gate apply_gate(const struct diff *diff, double fraction, const char *routine)
{
    struct change change = diff->total;
    if (routine && !diff->broken && !diff_of_routine(diff, routine, &change))
        fail("--routine: %s did not run on both sides; 'pprof -l' lists the names", routine);
    /* A run that crashed early would look fast. */
    if (diff->broken)
        return (struct gate){false, format_text("%s is not a whole run", diff->broken->path)};
    bool fails = change_exceeds(&change, fraction);
    return (struct gate){
        !fails, format_text("%s changed by %s, %s the limit of %g%%",
                            routine ? routine : diff->series->metric, ratio_text(&change).text,
                            fails                                 ? "which is over"
                            : relative_change(&change) > fraction ? "but noise may have put it over"
                                                                  : "which is within",
                            100 * fraction)};
}

static void print_json(const struct diff *diff, const struct gate *gate, size_t limit)
{
    struct json_document document = json_begin(stdout);
    put_diff(&document, diff, limit);
    if (gate->reason)
        JSON_PUT(&document, {"gate", JSON_OF({"passed", json_boolean(gate->passes)},
                                             {"reason", json_text(gate->reason)})});
    json_end(&document);
}

/* Returns how many of the paths came before. */
static size_t choose_runs(const operand_list *operands, bool takes_all, path_list *paths)
{
    if (!operands->count) {
        path_list runs = list_runs(runs_directory());
        if (runs.count < 2)
            fail("there are fewer than two runs in %s; name the runs to compare", runs_directory());
        APPEND(*paths, copy_text(runs.items[runs.count - 2]));
        APPEND(*paths, copy_text(runs.items[runs.count - 1]));
        text_list_free(&runs);
        return 1;
    }
    for (size_t i = 0; i < operands->count; i++)
        if (!strcmp(operands->items[i], DIVIDER))
            return add_sides(paths, operands, takes_all);
    if (operands->count > 2)
        fail_usage("put '" DIVIDER "' between the runs before and the runs after");
    add_run_paths(paths, operands->items[0], takes_all);
    size_t before_count = paths->count;
    add_run_paths(paths, operands->count == 2 ? operands->items[1] : NULL,
                  takes_all && operands->count == 2);
    return before_count;
}

static int diff_main(const struct command *command, int argc, char **argv)
{
    bool as_json = false, takes_all = false, is_inclusive = false;
    const char *metric = NULL, *rows = NULL, *most = NULL, *routine = NULL;
    const struct command_option options[] = {
        ALL_RUNS_OPTION(takes_all),
        {0, "fail-over", "PERCENT", "exit with 1 if the total grew by more than this",
         .text = &most},
        {0, "routine", "NAME", "apply --fail-over to this routine and its callees",
         .text = &routine},
        {0, "metric", "NAME",
         "compare a counter, " SERIES_CALLS ", " SERIES_MEMORY " or " SERIES_OPERATIONS
         ", not the time",
         .text = &metric},
        {0, "inclusive", NULL, "count each routine with all that it calls",
         .is_set = &is_inclusive},
        ROWS_OPTION(rows),
        JSON_OPTION(as_json),
    };
    operand_list operands = parse_options(command, argc, argv, options, COUNT_OF(options));
    size_t limit = row_limit(rows, usual_rows(as_json));
    double fraction = most ? option_percentage("--fail-over", most) : 0;
    if (routine && !most)
        fail_usage("--routine needs --fail-over");
    path_list paths = {0};
    size_t before_count = choose_runs(&operands, takes_all, &paths);
    struct series series = read_series(&paths, metric, true);
    if (routine && series.is_bytes)
        fail_usage("the peak of memory belongs to the whole run, so --routine cannot go with it");
    if (is_inclusive)
        series_make_inclusive(&series);
    struct diff diff = diff_of(&series, before_count);
    struct gate gate = most ? apply_gate(&diff, fraction, routine) : (struct gate){true, NULL};
    if (as_json)
        print_json(&diff, &gate, limit);
    else
        print_diff(&diff, limit);
    if (most)
        warn("the gate %s: %s", gate.passes ? "passed" : "failed", gate.reason);
    free(gate.reason);
    diff_free(&diff);
    series_free(&series);
    text_list_free(&paths);
    free(operands.items);
    return gate.passes ? 0 : EXIT_TROUBLE;
}

static const struct command diff_command = {"diff", "[RUN RUN | RUN... " DIVIDER " RUN...]",
                                            "Show what got slower or faster between runs",
                                            .main = diff_main};
REGISTER(command, diff_command);
