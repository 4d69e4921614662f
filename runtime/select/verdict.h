/* Which of a selection file's rules apply to a routine or a source. Nothing here allocates. */
#pragma once

#include "runtime/select/parser.h"

/* Visits the rules whose pattern of routines matches, in any order and perhaps more than once. */
typedef void rule_visitor(const struct rule *rule, void *data);
void visit_rules_for(const struct selection_file *file, const struct routine_identity *routine,
                     rule_visitor *visit, void *data);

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

/* By the lists of routines alone, for one whose file is not known. */
enum verdict selection_file_judge_name(const struct selection_file *file,
                                       const struct routine_identity *routine);
