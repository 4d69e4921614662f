/* prof waits */
#include "analysis/commands/command.h"

#include <math.h>

#include "analysis/analyses/condition.h"
#include "analysis/json/model.h"
#include "analysis/readers/open.h"
#include "analysis/symbols/symbols.h"
#include "analysis/tables/print.h"
#include "analysis/waits/sharing.h"
#include "analysis/waits/tables.h"
#include "analysis/waits/waits.h"

static json_t *routine_json(const struct run *run, uint32_t routine)
{
    const struct region *region = &run->regions.items[routine];
    return JSON_OF({"routine", json_text(region->name)},
                   {"file", json_text(*region->file ? region->file : NULL)},
                   {"line", region->line ? json_integer(region->line) : json_null()});
}

static json_t *causes_json(const struct run *run, const cause_list *causes, bool shows_all,
                           size_t limit)
{
    json_t *list = must(json_array());
    FOR_EACH (cause, *causes)
        if ((cause->matters || shows_all) && json_array_size(list) < limit)
            json_array_append_new(list,
                                  JSON_ADD(routine_json(run, cause->routine),
                                           {"rank", json_integer(process_node(cause->process))},
                                           {"thread", json_integer(cause->thread_number)},
                                           {"path", json_text(cause->path)},
                                           {"waiting_seconds", json_figure(cause->waiting)},
                                           {"direct_seconds", json_figure(cause->direct)},
                                           {"lost_seconds", json_figure(cause->lost)}));
    return list;
}

static json_t *place_json(const struct run *run, const struct wait_place *place)
{
    const struct region *call = &place->located;
    return JSON_OF({"call", json_text(call->name)},
                   {"caller", json_text(place->place.caller == NONE
                                            ? NULL
                                            : run->regions.items[place->place.caller].name)},
                   {"file", json_text(*call->file ? call->file : NULL)},
                   {"line", call->line ? json_integer(call->line) : json_null()},
                   {"kind", json_text(wait_kind_name(place->kind))},
                   {"waiting_seconds", json_figure(place->waiting)},
                   {"waits", json_figure(round(place->waits))},
                   {"longest_seconds", json_figure(place->longest)},
                   {"awaited_rank", json_integer(process_node(place->awaited))},
                   {"awaited_thread", json_integer(place->awaited_thread)});
}

static json_t *waits_json(const struct run *run, const struct waits *waits, bool shows_all,
                          size_t limit)
{
    double known = waits->is_measured ? 1 : NAN;
    return JSON_OF(
        {"run", run_json(run)}, {"estimated", json_boolean(!waits->is_traced)},
        {"run_seconds", json_figure(known * waits->run_time)},
        {"thread_seconds", json_figure(known * waits->thread_time)},
        {"waiting_seconds", json_figure(known * waits->waiting)},
        {"unexplained_seconds", json_figure(known * waits->unexplained)},
        {"ideal_network_seconds", json_figure(waits->ideal_time)},
        {"causes", causes_json(run, &waits->of_processes, shows_all, limit)},
        {"routines", causes_json(run, &waits->routines, shows_all, limit)},
        {"paths", causes_json(run, &waits->of_paths, shows_all, limit)},
        {"places", JSON_EACH(place, FIRST_OF(waits->places, limit), place_json(run, place))},
        {"critical_path", JSON_EACH(each, FIRST_OF(waits->critical_path, limit),
                                    JSON_ADD(routine_json(run, each->routine),
                                             {"seconds", json_figure(each->seconds)}))},
        {"notes", JSON_EACH(note, waits->notes, json_text(*note))});
}

static int waits_main(const struct command *command, int argc, char **argv)
{
    bool as_json = false, shows_all = false, estimates = false;
    const char *rows = NULL;
    const struct command_option options[] = {
        {0, "all", NULL, "also show the causes that are too small to matter", .is_set = &shows_all},
        {0, "estimate", NULL, "do not read the trace", .is_set = &estimates},
        ROWS_OPTION(rows),
        JSON_OPTION(as_json),
    };
    const char *argument = parse_options_and_run(command, argc, argv, options, COUNT_OF(options));
    size_t limit = row_limit(rows, usual_rows(as_json));
    struct crew crew = crew_of_launcher();
    if (crew.member)
        return estimates ? 0 : help_with_trace(argument, crew);
    struct run *run = run_open(argument);
    warn_of_shortfall(run);
    double starved = starved_share(run);
    if (starved >= WORRYING_SHARE)
        warn("Busy machine: the program had no CPU for %.0f%% of the time, so ranks and threads "
             "also waited by chance.",
             100 * starved);
    const struct waits *waits = waits_of(run, estimates ? FROM_LOGS : FROM_TRACE, crew);
    save_code_names(run);
    if (as_json) {
        json_print(stdout, waits_json(run, waits, shows_all, limit));
    } else {
        struct result result = waits_result(run, waits, shows_all);
        FOR_EACH (table, result.tables) /* the lead says which are estimates */
            FOR_EACH (cell, (*table)->cells)
                cell->marks = 0;
        print_result(&result, &(struct survey){.run = run}, (struct text_style){limit, false});
        result_free(&result);
    }
    run_close(run);
    return 0;
}

static const struct command waits_command = {
    "waits", "[RUN]", "Say which routines make ranks and threads wait", .main = waits_main};
REGISTER(command, waits_command);
