/* prof top: what a job is doing now. */
#include <unistd.h>

#include "analysis/commands/command.h"
#include "analysis/json/model.h"
#include "analysis/readers/open.h"
#include "analysis/tables/json.h"
#include "analysis/tables/print.h"
#include "analysis/top/state.h"
#include "analysis/views/view.h"
#include "runtime/format/top_sections.h"

#define CLEAR_SCREEN "\033[H\033[2J"
#define SUSPECT_WAIT 0.1 /* seconds */

enum {
    USUAL_ROWS = 8,
    USUAL_INTERVAL = 2, /* seconds */
    MOST_FRAMES = 10,
};

static void print_stack(const struct run *run, const call_path *path, size_t most)
{
    for (size_t i = path->count; i-- && path->count - i <= most;) {
        const struct path_step *step = &path->items[i];
        fputs("    ", stdout);
        print_short_name(stdout, step->name);
        if (step->line) {
            fputs("  ", stdout);
            print_location(run, step->file, step->line);
        }
        putchar('\n');
    }
    if (path->count > most)
        printf("    and %zu more\n", path->count - most);
}

static void print_groups(const struct job_state *state, size_t rows)
{
    printf("WHERE THE %s %s, innermost call first:\n",
           state->positions.are_ranks ? "RANKS" : "THREADS", state->is_running ? "ARE" : "WERE");
    FOR_EACH (group, FIRST_OF(state->groups, rows)) {
        printf("%s: %s%s\n", group->who, group->doing, group->has_culprit ? "  <-- look here" : "");
        print_stack(state->run, &group->members.items[0]->path,
                    rows == SIZE_MAX ? rows : MOST_FRAMES);
        if (group->waits_for)
            print_paragraph(stdout, "  ", group->waits_for);
    }
    if (state->groups.count > rows)
        print_left_out(rows, state->groups.count);
}

static void print_state(const struct job_state *state, const struct answer *answer, size_t rows)
{
    fputs("Run       ", stdout);
    print_name(stdout, state->run->path);
    fputs("\nCommand   ", stdout);
    print_name(stdout, run_fact(state->run, "command"));
    printf("\nState     %s\n\n", state->condition);
    const char *const paragraphs[] = {answer->problem, state->verdict};
    for (size_t i = 0; i < COUNT_OF(paragraphs); i++) {
        if (paragraphs[i]) {
            print_paragraph(stdout, "", paragraphs[i]);
            putchar('\n');
        }
    }
    print_result(&state->hot_spots, &state->survey, (struct text_style){.row_limit = rows});
    putchar('\n');
    print_groups(state, rows);
}

static json_t *number_json(int number)
{
    return number >= 0 ? json_integer(number) : json_text("any");
}

static json_t *member_json(const struct positions *positions, const struct position *position)
{
    return JSON_OF(
        {positions->are_ranks ? "rank" : "thread", json_integer(position->number)},
        {"pid", position->thread ? json_integer(position->thread->process->id) : json_null()},
        {"host",
         json_text(position->thread ? process_fact(position->thread->process, "host") : NULL)},
        {"seconds", json_figure(position->seconds)},
        {"messages",
         JSON_EACH(awaited, position->awaited,
                   JSON_OF({"direction", json_text(awaited->is_sent ? "send" : "receive")},
                           {awaited->is_untranslated ? "peer_in_communicator" : "peer",
                            number_json(awaited->peer)},
                           {"tag", number_json(awaited->tag)}))});
}

static json_t *group_json(const struct job_state *state, const struct position_group *group)
{
    static const char *const states[] = {
#define X(constant, name) name,
        POSITION_STATES(X)
#undef X
    };
    const struct position *first = group->members.items[0];
    return JSON_OF(
        {"who", json_text(group->who)}, {"state", json_text(states[first->state])},
        {"waits_for", json_text(group->waits_for)},
        {"stack",
         JSON_EACH(step, first->path,
                   JSON_OF({"name", json_text(step->name)},
                           {"file", json_text(step->line ? step->file : NULL)},
                           {"line", step->line ? json_integer(step->line) : json_null()}))},
        {"members", JSON_EACH(member, group->members, member_json(&state->positions, *member))});
}

static json_t *state_json(const struct job_state *state, size_t rows)
{
    json_t *spots =
        result_json(&state->hot_spots, &state->survey, (struct json_style){.row_limit = rows});
    json_t *table = json_object_get(json_object_get(spots, "tables"), "hot_spots");
    json_t *json =
        JSON_OF({"run", run_json(state->run)}, {"is_running", json_boolean(state->is_running)},
                {"verdict", json_text(state->verdict)},
                {"culprits", JSON_EACH(rank, state->hang.culprits, json_integer(*rank))},
                {"recent_seconds",
                 state->positions.sampled > 0 ? json_integer(RECENT_SECONDS) : json_null()},
                {"hot_spots", json_incref(json_object_get(table, "rows"))},
                {"groups", JSON_EACH(group, state->groups, group_json(state, group))});
    json_decref(spots);
    return json;
}

/* Is some rank on its way to a long wait? */
static bool may_be_about_to_hang(const struct job_state *state)
{
    FOR_EACH (position, state->positions.list)
        if (position->state == POSITION_POLLING ||
            (position->state == POSITION_IN_MPI && position->seconds >= SUSPECT_WAIT &&
             position->seconds < LONG_WAIT))
            return state->is_running;
    return false;
}

static int top_main(const struct command *command, int argc, char **argv)
{
    bool is_once = false, as_json = false;
    const char *rows_text = NULL, *interval_text = NULL;
    const struct command_option options[] = {
        {0, "once", NULL, "show the job once, and end", .is_set = &is_once},
        {'d', "interval", "SECONDS", "the pause between updates (2)", .text = &interval_text},
        ROWS_OPTION(rows_text),
        JSON_OPTION(as_json),
    };
    const char *argument = parse_options_and_run(command, argc, argv, options, COUNT_OF(options));
    size_t rows = row_limit(rows_text, as_json ? SIZE_MAX : USUAL_ROWS);
    int interval =
        interval_text ? option_whole("--interval", interval_text, 0, 3600) : USUAL_INTERVAL;
    is_once |= as_json;
    name_all_samples();
    shorten_names(rows != SIZE_MAX);
    struct answer answer = find_and_ask(argument);
    progress_list progress = {0};
    for (bool is_first = true;; is_first = false) {
        struct job_state state = job_state_of(run_open(answer.path), &answer, &progress);
        if (is_once && is_first && may_be_about_to_hang(&state)) {
            job_state_free(&state);
            usleep((useconds_t)(LONG_WAIT * 1e6));
            ask_again(&answer);
            continue;
        }
        if (!is_once)
            fputs(isatty(STDOUT_FILENO) ? CLEAR_SCREEN : is_first ? "" : "\n", stdout);
        if (as_json)
            json_print(stdout, state_json(&state, rows));
        else
            print_state(&state, &answer, rows);
        bool is_last = is_once || !state.is_running;
        job_state_free(&state);
        if (fflush(stdout) || is_last)
            break;
        sleep((unsigned)interval);
        ask_again(&answer);
    }
    free(progress.items);
    free(answer.path);
    free(answer.problem);
    return 0;
}

static const struct command top_command = {
    "top", "[RUN]", "Show what a running job is doing, and why it hangs", .main = top_main};
REGISTER(command, top_command);
