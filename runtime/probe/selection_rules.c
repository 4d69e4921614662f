/* A list that a tool wrote may name thousands of routines, so the rules are sorted by the keys of
   their patterns, and only those with wildcards are all tried. */
#include "runtime/probe/selection_rules.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/format/search.h"

/* For rules whose patterns have no key; that of a routine's pattern is then 0. */
enum {
    ANY_ROUTINE,
    ANY_FILE,
    RANGE,
    NOTHING
};

struct keyed_rule {
    uint64_t key;
    const struct rule *rule;
};

static bool is_of_files(const struct rule *rule)
{
    return rule->kind == RULE_EXCLUDE_FILE || rule->kind == RULE_INCLUDE_FILE;
}

static uint64_t key_of(const struct rule *rule)
{
    if (is_of_files(rule))
        return file_pattern_key(rule->file) ?: ANY_FILE;
    if (rule->kind == RULE_IGNORED)
        return NOTHING;
    return rule->name ? RANGE : routine_pattern_key(&rule->routine);
}

static int by_key(const void *left, const void *right)
{
    const struct keyed_rule *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key) ?: (a->rule > b->rule) - (a->rule < b->rule);
}

bool index_rules(struct selection_file *file)
{
    if (!(file->index = calloc(file->rule_count + 1, sizeof *file->index)))
        return false;
    for (size_t i = 0; i < file->rule_count; i++)
        file->index[i] = (struct keyed_rule){key_of(&file->rules[i]), &file->rules[i]};
    qsort(file->index, file->rule_count, sizeof *file->index, by_key);
    return true;
}

static size_t first_with(const struct selection_file *file, uint64_t key)
{
    return COUNT_WHILE(i, file->rule_count, file->index[i].key < key);
}

static const struct rule *rule_at(const struct selection_file *file, size_t place, uint64_t key)
{
    return place < file->rule_count && file->index[place].key == key ? file->index[place].rule
                                                                     : NULL;
}

const struct rule *range_rule(const struct selection_file *file, size_t number)
{
    return rule_at(file, first_with(file, RANGE) + number, RANGE);
}

void visit_rules_for(const struct selection_file *file, const struct routine_identity *routine,
                     rule_visitor *visit, void *data)
{
    if (!file->rule_count)
        return;
    uint64_t keys[3] = {ANY_ROUTINE};
    routine_keys(routine, keys + 1);
    for (int k = 0; k < (keys[1] == keys[2] ? 2 : 3); k++) {
        const struct rule *rule;
        for (size_t i = first_with(file, keys[k]); (rule = rule_at(file, i, keys[k])); i++)
            if (rule->routine.whole && routine_pattern_matches(&rule->routine, routine))
                visit(rule, data);
    }
}

enum verdict selection_file_judge_path(const struct selection_file *file, const char *path)
{
    enum verdict verdict = file->has_file_includes ? VERDICT_NOT_INCLUDED : VERDICT_ALLOWED;
    const uint64_t keys[] = {ANY_FILE, path_key(path)};
    for (int k = 0; k < 2; k++) {
        const struct rule *rule;
        for (size_t i = first_with(file, keys[k]); (rule = rule_at(file, i, keys[k])); i++) {
            if (!is_of_files(rule) || !file_pattern_matches(rule->file, path))
                continue;
            if (rule->kind == RULE_EXCLUDE_FILE)
                return VERDICT_EXCLUDED;
            verdict = VERDICT_ALLOWED;
        }
    }
    return verdict;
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

enum verdict selection_file_judge(const struct selection_file *file,
                                  const struct routine_identity *routine)
{
    enum verdict of_file = selection_file_judge_path(file, routine->file);
    enum verdict verdict = file->has_includes ? VERDICT_NOT_INCLUDED : VERDICT_ALLOWED;
    visit_rules_for(file, routine, apply_list, &verdict);
    return of_file == VERDICT_ALLOWED || verdict == VERDICT_EXCLUDED ? verdict : of_file;
}
