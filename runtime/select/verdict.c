#include "runtime/select/verdict.h"

#include <string.h>

struct routine_search {
    const struct routine_identity *routine;
    rule_visitor *visit;
    void *data;
};

static void try_on_routine(const void *candidate, void *data)
{
    const struct rule *rule = candidate;
    const struct routine_search *search = data;
    if (routine_pattern_matches(&rule->routine, search->routine))
        search->visit(rule, search->data);
}

void visit_rules_for(const struct selection_file *file, const struct routine_identity *routine,
                     rule_visitor *visit, void *data)
{
    char signature[LONGEST_SIGNATURE];
    if (file->routine_literals.count)
        literals_find(&file->routine_literals, write_signature(signature, routine), try_on_routine,
                      &(struct routine_search){routine, visit, data});
}

struct path_search {
    const char *path;
    enum verdict verdict;
};

static void try_on_path(const void *candidate, void *data)
{
    const struct rule *rule = candidate;
    struct path_search *search = data;
    if (search->verdict != VERDICT_EXCLUDED && file_pattern_matches(rule->file, search->path))
        search->verdict = rule->kind == RULE_EXCLUDE_FILE ? VERDICT_EXCLUDED : VERDICT_ALLOWED;
}

enum verdict selection_file_judge_path(const struct selection_file *file, const char *path)
{
    struct path_search search = {path,
                                 file->has_file_includes ? VERDICT_NOT_INCLUDED : VERDICT_ALLOWED};
    literals_find(&file->file_literals, path, try_on_path, &search);
    return search.verdict;
}

static void apply_list(const struct rule *rule, void *data)
{
    enum verdict *verdict = data;
    if (rule->kind == RULE_EXCLUDE)
        *verdict = VERDICT_EXCLUDED;
    else if (rule->kind == RULE_INCLUDE && *verdict != VERDICT_EXCLUDED &&
             *verdict != VERDICT_NAMED)
        *verdict = strcmp(rule->routine.whole, "#") ? VERDICT_NAMED : VERDICT_ALLOWED;
}

enum verdict selection_file_judge_name(const struct selection_file *file,
                                       const struct routine_identity *routine)
{
    enum verdict verdict = file->has_includes ? VERDICT_NOT_INCLUDED : VERDICT_ALLOWED;
    visit_rules_for(file, routine, apply_list, &verdict);
    return verdict;
}

enum verdict selection_file_judge(const struct selection_file *file,
                                  const struct routine_identity *routine)
{
    enum verdict of_file = selection_file_judge_path(file, routine->file);
    enum verdict verdict = selection_file_judge_name(file, routine);
    return of_file == VERDICT_ALLOWED || verdict == VERDICT_EXCLUDED ? verdict : of_file;
}
