/* Which of a selection file's rules apply to a routine or a source. Only index_rules allocates. */
#pragma once

#include "runtime/probe/selection_file.h"

/* For the parser. False when memory has run out. */
bool index_rules(struct selection_file *file);

/* Visits the rules whose pattern of routines matches, in no particular order. */
typedef void rule_visitor(const struct rule *rule, void *data);
void visit_rules_for(const struct selection_file *file, const struct routine_identity *routine,
                     rule_visitor *visit, void *data);

/* The timers and phases on lines, in the file's order; NULL past the last. */
const struct rule *range_rule(const struct selection_file *file, size_t number);

enum verdict {
    VERDICT_EXCLUDED,
    VERDICT_NOT_INCLUDED, /* an include list leaves it out */
    VERDICT_ALLOWED,
    VERDICT_NAMED /* an include list asks for it */
};

/* What the four lists say. Exclusion wins. */
enum verdict selection_file_judge(const struct selection_file *file,
                                  const struct routine_identity *routine);
enum verdict selection_file_judge_path(const struct selection_file *file, const char *path);
