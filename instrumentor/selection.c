#include "instrumentor/selection.h"

#include <stdlib.h>

#include "instrumentor/descriptor.h"

struct selection selection_load(const struct probe_options *options)
{
    struct selection selection = {.options = options};
    const char *path = options->select_file;
    if (path && !selection_file_read(&selection.file, path)) {
        if (selection.file.error_line)
            fail("%s:%u: %s", path, selection.file.error_line, selection.file.error);
        fail("%s: %s", path, selection.file.error);
    }
    for (const char *at = options->call_patterns; at && *(at += strspn(at, ", "));) {
        size_t length = strcspn(at, ", ");
        APPEND(selection.call_patterns, must(strndup(at, length)));
        at += length;
    }
    return selection;
}

void selection_report_ignored(const struct selection *selection)
{
    const struct selection_file *file = &selection->file;
    for (const struct rule *rule = file->rules; rule && rule < file->rules + file->rule_count;
         rule++)
        if (rule->kind == RULE_IGNORED)
            warn("%s:%u: this line is ignored: %s", selection->options->select_file, rule->line,
                 rule->why_ignored);
}

void selection_report_misplaced(const struct selection *selection, const struct rule *range,
                                const char *why)
{
    fprintf(stderr, "prof: %s:%u: %s \"%s\" is left out: %s\n", selection->options->select_file,
            range->line, range->command, range->name, why);
}

char range_kind(const struct rule *range)
{
    return range->kind == RULE_PHASE ? SITE_PHASE : SITE_TIMER;
}

struct commands {
    const char *file;
    unsigned loop_depth;
    const struct rule *timer; /* the last */
};

static void take_command(const struct rule *rule, void *data)
{
    struct commands *commands = data;
    if (rule->file && !file_pattern_matches(rule->file, commands->file))
        return;
    if (rule->kind == RULE_LOOPS && rule->level > commands->loop_depth)
        commands->loop_depth = rule->level;
    if ((rule->kind == RULE_TIMER || rule->kind == RULE_PHASE) &&
        (!commands->timer || rule > commands->timer))
        commands->timer = rule;
}

struct routine_choice selection_for_routine(const struct selection *selection,
                                            const struct routine_identity *routine)
{
    struct routine_identity located = *routine;
    located.file = absolute_path(routine->file);
    enum verdict verdict = selection_file_judge(&selection->file, &located);
    struct routine_choice choice = {.kind = SITE_ROUTINE, .is_excluded = verdict < VERDICT_ALLOWED};
    if (choice.is_excluded)
        return choice;
    struct commands commands = {.file = located.file};
    visit_rules_for(&selection->file, &located, take_command, &commands);
    const struct rule *timer = commands.timer;
    choice.is_named = verdict == VERDICT_NAMED || timer;
    choice.is_forced = selection->options->all || choice.is_named;
    choice.names_loops = commands.loop_depth;
    choice.loop_depth = commands.loop_depth ?: selection->options->loops;
    choice.is_dynamic = timer && timer->is_dynamic;
    if (timer && (timer->kind == RULE_PHASE || timer->is_dynamic))
        choice.kind = range_kind(timer);
    return choice;
}

static bool matches_callee(const struct selection *selection, const char *callee, bool is_fortran,
                           bool counts_star)
{
    char *symbol = is_fortran && selection->call_patterns.count ? format_text("%s_", callee) : NULL;
    const char *last_colon = strrchr(callee, ':');
    bool found = false;
    FOR_EACH (pattern, selection->call_patterns)
        if (counts_star || strcmp(*pattern, "*") != 0)
            found |= wildcard_matches(*pattern, callee, '*', is_fortran) ||
                     (last_colon && wildcard_matches(*pattern, last_colon + 1, '*', is_fortran)) ||
                     (symbol && ends_with(*pattern, "_") &&
                      wildcard_matches(*pattern, symbol, '*', true));
    free(symbol);
    return found;
}

bool selection_times_call(const struct selection *selection, const char *callee, bool is_fortran)
{
    return matches_callee(selection, callee, is_fortran, true);
}

void report_untimed(const char *file, unsigned line, const char *what, const char *why)
{
    warn("%s:%u: %s is not timed: %s", file, line, what, why);
}

void report_untimed_call(const struct selection *selection, const char *file, unsigned line,
                         const char *callee, bool is_fortran, const char *why)
{
    if (matches_callee(selection, callee, is_fortran, false))
        warn("%s:%u: this call of %s is not timed: %s", file, line, callee, why);
}

rule_list selection_ranges(const struct selection *selection, const char *path)
{
    /* Routines come file by file, so the last answer is usually the next. */
    static char *asked;
    static rule_list ranges;
    static const struct rule *rules;
    if (asked && rules == selection->file.rules && !strcmp(asked, path))
        return ranges;
    free(asked);
    asked = must(strdup(path));
    rules = selection->file.rules;
    ranges = (rule_list){0};
    for (const struct rule **range = selection->file.ranges; range && *range; range++)
        if (file_pattern_matches((*range)->file, absolute_path(path)) &&
            selection_file_judge_path(&selection->file, absolute_path(path)) == VERDICT_ALLOWED)
            APPEND(ranges, *range);
    return ranges;
}
