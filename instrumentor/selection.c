#include "instrumentor/selection.h"

#include <stdlib.h>

#include "instrumentor/descriptor.h"

#define FOR_EACH_RULE(rule, selection)                      \
    for (const struct rule *rule = (selection)->file.rules; \
         (rule) && (rule) < (selection)->file.rules + (selection)->file.rule_count; (rule)++)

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
    FOR_EACH_RULE (rule, selection)
        if (rule->kind == RULE_IGNORED)
            fprintf(stderr, "prof: %s:%u: this line is ignored: %s\n",
                    selection->options->select_file, rule->line,
                    !strcmp(rule->command, "io")       ? "run with PROF_TRACK_IO=1 instead"
                    : !strcmp(rule->command, "memory") ? "run with PROF_TRACK_MEMORY=1 instead"
                                                       : "prof does not insert code");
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

struct routine_choice selection_for_routine(const struct selection *selection,
                                            const struct routine_identity *routine)
{
    struct routine_identity located = *routine;
    located.file = absolute_path(routine->file);
    enum verdict verdict = selection_file_judge(&selection->file, &located);
    struct routine_choice choice = {.kind = SITE_ROUTINE, .is_excluded = verdict < VERDICT_ALLOWED};
    if (choice.is_excluded)
        return choice;
    choice.is_forced = selection->options->all || verdict == VERDICT_NAMED;
    choice.loop_depth = selection->options->loops;
    FOR_EACH_RULE (rule, selection) {
        if ((rule->kind != RULE_LOOPS && rule->kind != RULE_TIMER && rule->kind != RULE_PHASE) ||
            !rule->routine.whole ||
            (rule->file && !file_pattern_matches(rule->file, located.file)) ||
            !routine_pattern_matches(&rule->routine, &located))
            continue;
        if (rule->kind == RULE_LOOPS) {
            choice.loop_depth = rule->level > choice.loop_depth ? rule->level : choice.loop_depth;
        } else {
            choice.is_forced = true;
            choice.is_dynamic = rule->is_dynamic;
            choice.kind = (char)(rule->kind == RULE_TIMER && !rule->is_dynamic ? SITE_ROUTINE
                                                                               : range_kind(rule));
        }
    }
    return choice;
}

bool selection_times_call(const struct selection *selection, const char *callee, bool is_fortran)
{
    char *symbol = is_fortran && selection->call_patterns.count ? format_text("%s_", callee) : NULL;
    const char *last_colon = strrchr(callee, ':');
    bool found = false;
    FOR_EACH (pattern, selection->call_patterns)
        found |=
            wildcard_matches(*pattern, callee, '*', is_fortran) ||
            (last_colon && wildcard_matches(*pattern, last_colon + 1, '*', is_fortran)) ||
            (symbol && ends_with(*pattern, "_") && wildcard_matches(*pattern, symbol, '*', true));
    free(symbol);
    return found;
}

const struct rule *selection_next_range(const struct selection *selection, const char *path,
                                        const struct rule *previous)
{
    const struct selection_file *file = &selection->file;
    for (size_t i = previous ? (size_t)(previous - file->rules) + 1 : 0; i < file->rule_count; i++)
        if (file->rules[i].name && file_pattern_matches(file->rules[i].file, absolute_path(path)) &&
            selection_file_judge_path(file, absolute_path(path)) == VERDICT_ALLOWED)
            return &file->rules[i];
    return NULL;
}
