/* prof report, alias pprof: TAU's flags, and one flag for each registered view. */
#include <libgen.h>
#include <limits.h>
#include <unistd.h>

#include "analysis/analyses/phases.h"
#include "analysis/analyses/sleepers.h"
#include "analysis/calls/sizes.h"
#include "analysis/commands/command.h"
#include "analysis/json/model.h"
#include "analysis/readers/open.h"
#include "analysis/tables/analysis.h"
#include "analysis/tables/json.h"
#include "analysis/tables/print.h"
#include "analysis/views/tables.h"

enum {
    TABLE_ROWS = 25,
    VIEW_ROWS = 40
};

struct chosen_view {
    const struct view *view; /* one of these two is set */
    const struct analysis *analysis;
    const char *flag, *value;
};

static struct {
    struct report report;
    struct table_choice tables;
    bool is_sorted, lists_names, dumps, as_json;
    const char *rows, *metric, *run, *prefix;
    LIST_OF(const char *) formulas;
    LIST_OF(struct chosen_view) views;
    LIST_OF(long) nodes;
} request;

static void take_sort(const struct command_option *option, const char *value)
{
    (void)value;
    static const char letters[] = "tmcbeiv"; /* in the order of enum sort_key */
    request.report.sort = (enum sort_key)(strchr(letters, option->letter) - letters);
    request.is_sorted = true;
}

static void take_formula(const struct command_option *option, const char *value)
{
    (void)option;
    APPEND(request.formulas, value);
}

static void take_rank(const struct command_option *option, const char *value)
{
    APPEND(request.nodes, option_whole(option ? "--rank" : "a node", value, 0, INT_MAX));
}

static void take_view(const struct command_option *option, const char *value)
{
    APPEND(request.views, (struct chosen_view){option->data, NULL, option->name, value});
}

static void take_analysis(const struct command_option *option, const char *value)
{
    APPEND(request.views, (struct chosen_view){NULL, option->data, option->name, value});
}

static const struct command_option own_options[] = {
    {'t', NULL, NULL, "sort by inclusive value (the default)", .take = take_sort},
    {'m', NULL, NULL, "sort by exclusive value", .take = take_sort},
    {'c', NULL, NULL, "sort by calls", .take = take_sort},
    {'b', NULL, NULL, "sort by child calls", .take = take_sort},
    {'e', NULL, NULL, "sort by exclusive value per call", .take = take_sort},
    {'i', NULL, NULL, "sort by inclusive value per call", .take = take_sort},
    {'v', NULL, NULL, "sort by standard deviation over threads", .take = take_sort},
    {'r', NULL, NULL, "reverse the order", .is_set = &request.report.is_reversed},
    {'s', NULL, NULL, "only the total and mean summaries",
     .is_set = &request.tables.summaries_only},
    {'x', NULL, NULL, "add the min and max summaries", .is_set = &request.tables.extremes},
    ROWS_OPTION(request.rows),
    {'a', NULL, NULL, "show each routine's file and line",
     .is_set = &request.report.shows_locations},
    {'p', NULL, NULL, "plain milliseconds, not h:mm:ss.mmm",
     .is_set = &request.report.plain_milliseconds},
    {'l', NULL, NULL, "list the names and exit", .is_set = &request.lists_names},
    {'d', NULL, NULL, "dump every thread's rows, with tabs, in microseconds",
     .is_set = &request.dumps},
    {'f', NULL, "PREFIX", "the path and stem of TAU's files, such as out/profile",
     .text = &request.prefix},
    {0, "run", "RUN", "the run; needed to name one by its number", .text = &request.run},
    {0, "rank", "N", "only this rank, the same as a NODE; may be repeated", .take = take_rank},
    {0, "threads", NULL, "a table for every thread", .is_set = &request.tables.each_thread},
    {0, "metric", "NAME", "the metric to show and sort by", .text = &request.metric},
    {0, "metrics", NULL, "all metrics side by side", .is_set = &request.tables.metrics_only},
    {0, "derive", "[NAME=]FORMULA", "add a metric such as IPC=PAPI_TOT_INS/PAPI_TOT_CYC",
     .take = take_formula},
    {0, "json", NULL, "print views such as --by, --io, --memory, --mpi and --sizes as JSON",
     .is_set = &request.as_json},
};

static void read_arguments(const struct command *command, int argc, char **argv)
{
    LIST_OF(struct command_option) options = {0};
    for (size_t i = 0; i < COUNT_OF(own_options); i++)
        APPEND(options, own_options[i]);
    FOR_EACH_REGISTERED (view, view)
        APPEND(options, (struct command_option){0, view->flag, view->value, view->help,
                                                .take = take_view, .data = (void *)view});
    FOR_EACH_REGISTERED (analysis, analysis)
        APPEND(options, (struct command_option){0, analysis->name, analysis->value, analysis->help,
                                                .take = take_analysis, .data = (void *)analysis});
    operand_list operands = parse_options(command, argc, argv, options.items, options.count);
    FOR_EACH (operand, operands) {
        if (**operand && !(*operand)[strspn(*operand, "0123456789")])
            take_rank(NULL, *operand);
        else if (request.run)
            fail_usage("pprof reads one run, but was also given %s", *operand);
        else
            request.run = *operand;
    }
    if (request.prefix && !request.run)
        request.run =
            access(request.prefix, F_OK) ? dirname(copy_text(request.prefix)) : request.prefix;
    free(operands.items);
    free(options.items);
}

static int by_number(const void *left, const void *right)
{
    return COMPARE(*(const long *)left, *(const long *)right);
}

static thread_list chosen_threads(const struct run *run)
{
    if (!request.nodes.count)
        return all_threads(run);
    SORT(request.nodes, by_number);
    thread_list threads = {0};
    const struct thread *thread = run->threads.items, *end = thread + run->threads.count;
    FOR_EACH (node, request.nodes) {
        for (; thread < end && process_node(thread->process) <= *node; thread++)
            if (process_node(thread->process) == *node)
                APPEND(threads, thread);
        if (!threads.count || process_node(threads.items[threads.count - 1]->process) != *node)
            fail("the run has no node (rank) %ld; for the run of that number, use --run %ld", *node,
                 *node);
    }
    return threads;
}

static void choose_metrics(struct report *report)
{
    const char *name = request.metric;
    if (name && strpbrk(name, "/*+(") && run_find_metric(report->run, name) == NONE)
        APPEND(request.formulas, name);
    else if (name)
        report->metric = run_require_metric(report->run, name);
    FOR_EACH (text, request.formulas) {
        char *problem =
            formula_parse(APPEND(request.tables.formulas, (struct formula){0}), report->run, *text);
        if (problem)
            fail_usage("in the formula %s: %s", *text, problem);
        request.tables.metrics_only = true;
    }
}

static void refuse_what_is_ignored(const struct report *report)
{
    FOR_EACH (chosen, request.views) {
        if (request.tables.metrics_only)
            fail_usage("--%s cannot show a formula, or several metrics at once", chosen->flag);
        if (report->metric &&
            !(chosen->view ? chosen->view->follows_metric : chosen->analysis->follows_metric))
            fail_usage("--%s has figures of its own, so it cannot show --metric %s", chosen->flag,
                       request.metric);
        if (request.as_json && chosen->view)
            fail_usage("--%s has no JSON form; see 'prof export --help'", chosen->flag);
    }
    if (request.as_json && !request.views.count)
        fail_usage("--json needs a view such as --by routine; 'prof export --format json' has the "
                   "whole profile");
}

static void print_views(const struct report *report)
{
    unsigned needs = 0;
    FOR_EACH (chosen, request.views)
        needs |= chosen->analysis ? SURVEY_ACTIVITIES | chosen->analysis->needs : 0;
    struct survey survey =
        survey_of(report->run, needs ? report->threads : (thread_list){0}, needs);
    json_t *json = request.as_json ? JSON_OF({"run", run_json(report->run)}) : NULL;
    FOR_EACH (chosen, request.views) {
        fputs(json ? "" : "\n", stdout);
        if (chosen->view) {
            chosen->view->print(report, chosen->value);
            continue;
        }
        struct result result = {0};
        chosen->analysis->answer(&(struct question){&survey, report->metric, chosen->value},
                                 &result);
        if (json)
            JSON_ADD(json, {chosen->flag,
                            result_json(&result, &survey,
                                        (struct json_style){.row_limit = report->row_limit})});
        else
            print_result(&result, &survey,
                         (struct text_style){report->row_limit, report->shows_locations});
        result_free(&result);
    }
    if (json)
        json_print(stdout, json);
    survey_free(&survey);
}

static bool asks_for_phases(void)
{
    FOR_EACH (chosen, request.views)
        if (starts_with(chosen->flag, "phase"))
            return true;
    return false;
}

static void choose_length(struct report *report)
{
    request.tables.each_thread |= request.nodes.count;
    const struct table_choice *tables = &request.tables;
    report->is_brief =
        !(request.is_sorted || report->is_reversed || tables->summaries_only || tables->extremes ||
          tables->each_thread || report->shows_locations || report->plain_milliseconds);
    report->row_limit = row_limit(request.rows, request.as_json       ? SIZE_MAX
                                                : request.views.count ? VIEW_ROWS
                                                : report->is_brief    ? TABLE_ROWS
                                                                      : SIZE_MAX);
    report->is_limit_asked = request.rows;
    report->is_brief &= report->row_limit != SIZE_MAX;
}

/* Whoever chose BLAS or FFTW with --calls has asked for their sizes too. */
static void print_default_report(const struct report *report)
{
    print_tables(report, &request.tables);
    FOR_EACH_REGISTERED (analysis, analysis)
        if (!strcmp(analysis->name, "sizes") && !request.tables.summaries_only &&
            has_call_sizes(report->run))
            APPEND(request.views, (struct chosen_view){NULL, analysis, analysis->name, NULL});
}

static int report_main(const struct command *command, int argc, char **argv)
{
    struct report *report = &request.report;
    read_arguments(command, argc, argv);
    choose_length(report);
    report->run = run_open(request.run);
    if (!request.dumps && !request.lists_names && !asks_for_phases())
        join_phase_instances(report->run);
    shorten_names(report->row_limit != SIZE_MAX && !request.dumps && !request.lists_names);
    if (!request.tables.each_thread && !request.dumps) {
        struct index sleepers = remove_sleepers(report->run);
        report->sleepers = sleepers.count;
        index_free(&sleepers);
    }
    report->threads = chosen_threads(report->run);
    choose_metrics(report);
    refuse_what_is_ignored(report);
    if (request.lists_names)
        print_names(report);
    else if (request.dumps)
        print_dump(report);
    else if (!request.views.count)
        print_default_report(report);
    else if (!request.as_json)
        print_header(report, NULL);
    print_views(report);
    run_close(report->run);
    return 0;
}

static const struct command report_command = {
    "report", "[NODE...] [RUN]", "Print a profile as text; the same as pprof", .main = report_main};
REGISTER(command, report_command);
