#include "analysis/top/state.h"

#include <math.h>

#include "analysis/model/ending.h"
#include "analysis/model/labels.h"
#include "analysis/readers/open.h"
#include "analysis/summary/evidence.h"
#include "analysis/support/number_ranges.h"
#include "runtime/format/top_sections.h"

#define LEAST_SPOT 0.005
#define LEAST_TOLD 0.1 /* seconds of a wait */

enum {
    MOST_TOLD = 4 /* messages of a call, ranks of a circle, or members of a group */
};

/* Builds a text piece by piece. */
struct sentence {
    char *text;
    size_t size;
    FILE *out;
};

static FILE *begin_sentence(struct sentence *sentence)
{
    return sentence->out = must(open_memstream(&sentence->text, &sentence->size));
}

static char *end_sentence(struct sentence *sentence)
{
    fclose(sentence->out);
    return sentence->text;
}

static void put_numbers(FILE *out, const char *noun, const rank_list *numbers)
{
    struct number_ranges ranges = {0};
    FOR_EACH (number, *numbers)
        add_range(&ranges, *number, *number);
    finish_ranges(&ranges);
    fprintf(out, "%s%s %s", noun, plural((double)numbers->count), ranges.text);
}

static void put_message(FILE *out, const struct awaited *awaited)
{
    const char *direction = awaited->is_sent ? "to send to" : "for a message from";
    if (awaited->peer >= 0)
        fprintf(out, "%s rank %d%s", direction, awaited->peer,
                awaited->is_untranslated ? " of its communicator" : "");
    else
        fprintf(out, "%s any rank", direction);
    if (awaited->tag >= 0)
        fprintf(out, " with tag %d", awaited->tag);
}

/* What follows "waits". False if nothing is known. */
static bool put_awaited(FILE *out, const struct positions *positions,
                        const struct position *position)
{
    if (position->awaited.count && position->awaited.count <= 2) {
        FOR_EACH (awaited, position->awaited) {
            fputs(awaited == position->awaited.items ? "" : ", or ", out);
            put_message(out, awaited);
        }
        return true;
    }
    rank_list ranks = ranks_awaited_by(positions, position);
    if (ranks.count) {
        put_numbers(out, position->is_in_collective ? "for rank" : "for messages with rank",
                    &ranks);
        fputs(position->is_in_collective ? " to make the same call" : "", out);
    } else if (position->is_in_collective && position->members < (int)positions->list.count) {
        fputs("for the other ranks of its communicator", out);
    }
    free(ranks.items);
    return ranks.count ||
           (position->is_in_collective && position->members < (int)positions->list.count);
}

static char *awaited_text(const struct positions *positions, const struct position *position)
{
    struct sentence sentence;
    bool is_known = put_awaited(begin_sentence(&sentence), positions, position);
    char *text = end_sentence(&sentence);
    if (is_known)
        return text;
    free(text);
    return NULL;
}

static char *describe_waits(const struct positions *positions, const struct position_group *group)
{
    const struct position *first = group->members.items[0];
    char *usual = awaited_text(positions, first);
    bool are_alike = true;
    FOR_EACH (member, group->members)
        are_alike &= (*member)->members == first->members &&
                     (*member)->awaited.count == first->awaited.count &&
                     (!first->awaited.count ||
                      ((*member)->awaited.items->peer == first->awaited.items->peer &&
                       (*member)->awaited.items->tag == first->awaited.items->tag &&
                       first->awaited.count == 1));
    are_alike |= group->members.count == 1;
    struct sentence sentence;
    FILE *out = begin_sentence(&sentence);
    if (are_alike && usual)
        fprintf(out, "%s %s.", group->members.count > 1 ? "They wait" : "It waits", usual);
    free(usual);
    size_t told = 0;
    for (size_t i = 0; !are_alike && i < group->members.count && told < MOST_TOLD; i++) {
        char *text = awaited_text(positions, group->members.items[i]);
        if (text)
            fprintf(out, "%sRank %d waits %s.", told++ ? " " : "", group->members.items[i]->number,
                    text);
        free(text);
    }
    if (told == MOST_TOLD && group->members.count > told)
        fputs(" --json has the others.", out);
    char *text = end_sentence(&sentence);
    if (*text)
        return text;
    free(text);
    return NULL;
}

static char *describe_doing(enum position_state state, double seconds)
{
    static const char *const words[] = {"computing", "asleep",
                                        "in MPI",    "polling MPI",
                                        "ended",     "not answering, so this is where it last was"};
    bool is_timed =
        (state == POSITION_ASLEEP || state == POSITION_IN_MPI || state == POSITION_POLLING) &&
        seconds >= LEAST_TOLD;
    return is_timed ? format_text("%s for %s%s", words[state], as_duration(seconds).text,
                                  state == POSITION_IN_MPI ? "" : " or more")
                    : copy_text(words[state]);
}

static char *describe_members(const struct job_state *state, const struct position_group *group)
{
    struct sentence sentence;
    FILE *out = begin_sentence(&sentence);
    bool has_several = !state->positions.are_ranks && state->run->processes.count > 1;
    rank_list numbers = {0};
    size_t told = 0;
    for (size_t i = 0; i < group->members.count; i++) {
        const struct position *member = group->members.items[i];
        APPEND(numbers, member->number);
        if (i + 1 < group->members.count &&
            (!has_several ||
             group->members.items[i + 1]->thread->process == member->thread->process))
            continue;
        if (told++ == MOST_TOLD) {
            fprintf(out, "; %zu in all", group->members.count);
            break;
        }
        fputs(told > 1 ? "; " : "", out);
        put_numbers(out, state->positions.are_ranks ? "rank" : "thread", &numbers);
        if (has_several)
            fprintf(out, " of process %d", member->thread->process->id);
        numbers.count = 0;
    }
    free(numbers.items);
    return end_sentence(&sentence);
}

static int by_importance(const void *left, const void *right)
{
    const struct position_group *a = left, *b = right;
    return COMPARE(b->has_culprit, a->has_culprit) ?: COMPARE(b->members.count, a->members.count)
               ?: COMPARE(a->members.items[0], b->members.items[0]);
}

/* A culprit that differs only in what it waits for still gets a group of its own. */
static void form_groups(struct job_state *state)
{
    const struct positions *positions = &state->positions;
    bool *is_culprit = NEW_ARRAY(bool, positions->list.count);
    FOR_EACH (rank, state->hang.culprits)
        is_culprit[*rank] = true;
    struct index by_key = {0};
    FOR_EACH (position, positions->list) {
        bool is_blamed = is_culprit[position - positions->list.items];
        uint32_t at =
            index_add(&by_key, hash_number(position->key, is_blamed), state->groups.count);
        struct position_group *group =
            at < state->groups.count
                ? &state->groups.items[at]
                : APPEND(state->groups, (struct position_group){.has_culprit = is_blamed});
        APPEND(group->members, position);
    }
    index_free(&by_key);
    free(is_culprit);
    SORT(state->groups, by_importance);
    FOR_EACH (group, state->groups) {
        double seconds = INFINITY;
        FOR_EACH (member, group->members)
            seconds = fmin(seconds, (*member)->seconds);
        group->who = describe_members(state, group);
        group->doing = describe_doing(group->members.items[0]->state, seconds);
        group->waits_for = group->members.items[0]->state == POSITION_SILENT
                               ? NULL
                               : describe_waits(positions, group);
    }
}

/* " in MPI_Recv, called from exchange (halo.c:31)" */
static void put_place(FILE *out, const struct run *run, const struct position *position)
{
    const struct path_step *own = NULL, *last = NULL;
    FOR_EACH (step, position->path) {
        last = step;
        own = step->region != NONE && is_users_routine(run, step->region) ? step : own;
    }
    if (last && last != own)
        fprintf(out, " in %s%s", last->name, own ? ", called from " : "");
    if (own)
        fprintf(out, "%s%s", last == own ? " in " : "",
                own->line ? name_before_place(run, own->region) : own->name);
    if (own && own->line)
        fprintf(out, " (%s:%u)", relative_to_run(run, own->file), own->line);
}

static void put_culprits(FILE *out, const struct job_state *state)
{
    static const char *const verbs[][2] = {{"is computing", "are computing"},
                                           {"is asleep", "are asleep"},
                                           {"is", "are"},
                                           {"is polling", "are polling"},
                                           {"has ended", "have ended"},
                                           {"does not answer", "do not answer"}};
    FOR_EACH (group, FIRST_OF(state->groups, (size_t)MOST_TOLD)) {
        if (!group->has_culprit)
            break;
        const struct position *first = group->members.items[0];
        fprintf(out, " R%s %s", group->who + 1, verbs[first->state][group->members.count > 1]);
        if (first->state != POSITION_SILENT)
            put_place(out, state->run, first);
        fprintf(out, ".%s%s", group->waits_for ? " " : "", group->waits_for ?: "");
    }
}

static void put_circle(FILE *out, const rank_list *circle)
{
    if (circle->count > MOST_TOLD) {
        fprintf(out, "%zu ranks wait for each other in a circle", circle->count);
        return;
    }
    fprintf(out, "rank %d waits for ", circle->items[0]);
    for (size_t i = 1; i < circle->count; i++)
        fprintf(out, "rank %d, which waits for ", circle->items[i]);
    fprintf(out, "rank %d", circle->items[0]);
}

static char *describe_hang(const struct job_state *state)
{
    const struct hang *hang = &state->hang;
    struct figure duration = as_duration(hang->seconds);
    const char *seconds = duration.text;
    struct sentence sentence;
    FILE *out = begin_sentence(&sentence);
    if (!state->positions.are_ranks) {
        fprintf(out, "Every thread has been asleep for %s or more.", seconds);
    } else if (hang->kind == HANG_IN_CIRCLE) {
        fputs("Deadlock: ", out);
        put_circle(out, &hang->circle);
        fputc('.', out);
    } else if (hang->kind == HANG_OF_ALL) {
        fprintf(out, "Probable deadlock: every rank has been waiting in MPI for %s or more.",
                seconds);
    } else {
        fprintf(out, "%s of the %s ranks %s been waiting in MPI for %s or more.",
                with_commas((double)hang->waiting.count).text,
                with_commas((double)state->positions.list.count).text,
                hang->waiting.count > 1 ? "have" : "has", seconds);
    }
    if (hang->culprits.count) {
        fputs(hang->kind == HANG_ON_OTHERS ? " The wait is for "
              : hang->culprits.count > 1   ? " The likely culprits are "
                                           : " The likely culprit is ",
              out);
        put_numbers(out, "rank", &hang->culprits);
        fputc('.', out);
        put_culprits(out, state);
    } else if (state->positions.are_ranks && hang->kind != HANG_ON_OTHERS) {
        fputs(" No rank differs from the others.", out);
    }
    return end_sentence(&sentence);
}

static struct table *add_spot_table(struct job_state *state, const char *title)
{
    return ADD_TABLE(
        &state->hot_spots, "hot_spots", title, {"share", "Share", UNIT_FRACTION, IS_LEADING},
        {"ranks", "Ranks", UNIT_COUNT, state->positions.are_ranks ? 0 : NOT_IN_TEXT},
        {"region", "Routine", UNIT_REGION, 0}, {"caller", "Caller", UNIT_REGION, IS_CALLER});
}

#define QUOTED(number) #number
#define SECONDS_TEXT(number) QUOTED(number) " seconds"

/* A run that has finished, or was not sampled, knows only its totals. */
static void add_hot_spots(struct job_state *state)
{
    const struct positions *positions = &state->positions;
    bool is_recent = positions->sampled > 0;
    thread_list threads = is_recent ? (thread_list){0} : all_threads(state->run);
    run_own(state->run, threads.items);
    state->survey = survey_of(state->run, threads, is_recent ? 0 : SURVEY_TOTALS);
    struct table *table =
        add_spot_table(state, is_recent ? "Hot spots of the last " SECONDS_TEXT(RECENT_SECONDS)
                                        : "Hot spots of the whole run");
    FOR_EACH (spot, positions->spots)
        if (spot->seconds >= LEAST_SPOT * positions->sampled)
            ADD_ROW(table, FIGURE(spot->seconds / positions->sampled), FIGURE(spot->positions),
                    FIGURE(spot->region), FIGURE(spot->caller));
    hot_spot_list spots =
        is_recent ? (hot_spot_list){0} : hot_spots_of(&state->survey, 0, LEAST_SPOT);
    FOR_EACH (spot, spots)
        ADD_ROW(table, FIGURE(spot->share), FIGURE(NAN), FIGURE(spot->region), FIGURE(NONE));
    if (!is_recent)
        table->columns.items[1].traits = NOT_IN_TEXT;
    free(spots.items);
}

static char *describe_condition(const struct run *run, const struct answer *answer)
{
    struct figure wall = as_duration(run_wall_time(run));
    if (answer->request)
        return format_text("running, for %s", wall.text);
    enum run_state state = run_state(run);
    if (state != RUN_UNFINISHED)
        return format_text("not running; %s after %s", run_state_name(state), wall.text);
    return format_text("%s; this is its last snapshot, from %s after its start",
                       answer->problem ? "not asked" : "not running, or not answering", wall.text);
}

struct job_state job_state_of(struct run *run, const struct answer *answer, progress_list *progress)
{
    struct job_state state = {run, answer->request, describe_condition(run, answer),
                              .positions = positions_of(run, answer->request, progress)};
    state.hang = find_hang(&state.positions);
    form_groups(&state);
    state.verdict = state.hang.kind == NO_HANG ? NULL : describe_hang(&state);
    add_hot_spots(&state);
    return state;
}

void job_state_free(struct job_state *state)
{
    FOR_EACH (group, state->groups) {
        free(group->members.items);
        free(group->who);
        free(group->doing);
        free(group->waits_for);
    }
    free(state->groups.items);
    free(state->condition);
    free(state->verdict);
    hang_free(&state->hang);
    positions_free(&state->positions);
    result_free(&state->hot_spots);
    survey_free(&state->survey);
    run_close(state->run);
}
