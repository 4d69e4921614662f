/* -Wmisleading-indentation and -Wmultistatement-macros say nothing about preprocessed text. Having
   the compiler read every original as well would nearly double the build of C++, so this picks out
   the few files that might earn them. */
#pragma once

#include "instrumentor/c/statements.h"

/* Errs towards true. */
bool layout_is_in_doubt(const struct unit *unit, const statement_list *statements);
