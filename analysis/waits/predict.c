/* prof predict */
#include <math.h>

#include "analysis/analyses/condition.h"
#include "analysis/commands/command.h"
#include "analysis/json/model.h"
#include "analysis/readers/open.h"
#include "analysis/summary/balance.h"
#include "analysis/trace/open.h"
#include "analysis/waits/replay.h"
#include "analysis/waits/sharing.h"
#include "analysis/waits/waits.h"

struct named_factor {
    char *name;
    double factor;
};

struct request {
    LIST_OF(struct named_factor) speedups;
    LIST_OF(const char *) balanced;
    bool has_ideal_network;
};

/* The name may hold a = itself, as an operator's does. */
static void take_speedup(const struct command_option *option, const char *value)
{
    const char *mark = strrchr(value, '=');
    char *end = NULL;
    double factor = mark ? strtod(mark + 1, &end) : 0;
    if (!mark || mark == value || !(factor >= 1e-3) || end[*end == 'x'])
        fail_usage("--faster takes NAME=FACTOR with a factor above 0, such as solve=2, not '%s'",
                   value);
    APPEND(((struct request *)option->data)->speedups,
           (struct named_factor){format_text("%.*s", (int)(mark - value), value), factor});
}

static void take_balanced(const struct command_option *option, const char *value)
{
    APPEND(((struct request *)option->data)->balanced, value);
}

_Noreturn static void fail_for_name(const struct run *run, const char *name)
{
    fail("%s has no routine '%s'; pprof lists them", run->path, name);
}

static struct change change_for(struct lanes *lanes, const struct request *request)
{
    add_sampled_paths(lanes);
    struct change change = change_of(lanes);
    FOR_EACH (speedup, request->speedups)
        if (!make_faster(&change, speedup->name, speedup->factor))
            fail_for_name(lanes->run, speedup->name);
    if (request->has_ideal_network)
        make_network_ideal(&change);
    FOR_EACH (name, request->balanced)
        if (!make_balanced(&change, *name))
            fail_for_name(lanes->run, *name);
    return change;
}

static struct efficiency efficiency_for(const struct lanes *lanes, const struct request *request,
                                        double saved)
{
    struct efficiency efficiency = {NAN, NAN, NAN, NAN};
    if (request->speedups.count || request->balanced.count || !lanes->is_whole)
        return efficiency;
    thread_list threads = all_threads(lanes->run);
    struct survey survey = survey_of(lanes->run, threads, SURVEY_MPI);
    if (survey.slowest)
        efficiency = efficiency_of(&survey, saved);
    survey_free(&survey);
    free(threads.items);
    return efficiency;
}

static void print_prediction(const struct lanes *lanes, double measured, double predicted,
                             struct efficiency efficiency)
{
    printf("%s %s. With the change it would take %s, which is %s %s.\n",
           lanes->is_whole ? "The run took" : "What was recorded took", as_duration(measured).text,
           as_duration(predicted).text,
           as_percentage(share_of(fabs(measured - predicted), measured)).text,
           predicted > measured ? "more" : "less");
    if (!isnan(efficiency.transfer))
        printf("Communication is %s efficient: serialisation %s, and transfer %s.\n",
               as_percentage(efficiency.communication).text,
               as_percentage(efficiency.serialisation).text,
               as_percentage(efficiency.transfer).text);
    FOR_EACH (note, lanes->notes)
        print_paragraph(stdout, "", *note);
}

static int predict_main(const struct command *command, int argc, char **argv)
{
    bool as_json = false;
    struct request request = {0};
    const struct command_option options[] = {
        {0, "faster", "NAME=FACTOR", "a routine, with what it calls, is so many times as fast",
         .take = take_speedup, .data = &request},
        {0, "balance", "NAME", "a routine's work is shared out evenly", .take = take_balanced,
         .data = &request},
        {0, "ideal-network", NULL, "messages and collectives take no time",
         .is_set = &request.has_ideal_network},
        JSON_OPTION(as_json),
    };
    const char *argument = parse_options_and_run(command, argc, argv, options, COUNT_OF(options));
    if (!request.speedups.count && !request.balanced.count && !request.has_ideal_network)
        fail_usage("name a change: --faster NAME=FACTOR, --balance NAME or --ideal-network");
    struct crew crew = crew_of_launcher();
    if (crew.member)
        return help_with_trace(argument, crew);
    struct run *run = run_open(argument);
    warn_of_shortfall(run);
    struct lanes lanes = lanes_of(run, FROM_TRACE, crew);
    if (!lanes.all.count || (!lanes.is_traced && !lanes.is_whole)) {
        trace_check_recorded(run);
        fail("the trace of %s cannot be replayed. %s", run->path,
             lanes.notes.count ? lanes.notes.items[0] : "It holds no calls.");
    }
    if (!lanes.is_whole)
        APPEND(lanes.notes, copy_text("Calls whose partners are not in the trace keep their "
                                      "length, so the gain may be greater."));
    struct change change = change_for(&lanes, &request);
    if (change.rests_on_samples)
        APPEND(lanes.notes, copy_text("Not all of the routine's calls were timed, so samples give "
                                      "its part of its callers' time."));
    struct replay replay = {.change = &change};
    replay_lanes(&lanes, &replay);
    double measured = (double)(replay.end - replay.start) / 1e9,
           predicted = (double)(replay.predicted_end - replay.start) / 1e9;
    struct efficiency efficiency = efficiency_for(&lanes, &request, measured - predicted);
    if (as_json)
        json_print(stdout,
                   JSON_OF({"run", run_json(run)}, {"measured_seconds", json_figure(measured)},
                           {"predicted_seconds", json_figure(predicted)},
                           {"speedup", json_figure(measured / predicted)},
                           {"serialisation", json_figure(efficiency.serialisation)},
                           {"transfer", json_figure(efficiency.transfer)},
                           {"notes", JSON_EACH(note, lanes.notes, json_text(*note))}));
    else
        print_prediction(&lanes, measured, predicted, efficiency);
    replay_free(&replay);
    change_free(&change);
    lanes_free(&lanes);
    run_close(run);
    FOR_EACH (speedup, request.speedups)
        free(speedup->name);
    free(request.speedups.items);
    free(request.balanced.items);
    return 0;
}

static const struct command predict_command = {
    "predict", "[RUN]", "Say how long a run would take after a change", .main = predict_main};
REGISTER(command, predict_command);
