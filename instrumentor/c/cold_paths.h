/* Code that does not always run, and that which the source marks as rarely run: by a literal
 * condition, by __builtin_expect, by [[unlikely]], or by ending in a call that does not return. */
#pragma once

#include "instrumentor/c/unit.h"

/* Is `code` a branch of `parent`, an if statement or a ?:, or the last statement of a block that
   may have returned before it? */
bool is_branch(const struct unit *unit, CXCursor code, CXCursor parent);

/* Is `code` a cold branch of `parent`, an if statement, a ?: or a || or &&? */
bool is_cold_branch(const struct unit *unit, CXCursor code, CXCursor parent);

/* Is it a throw, or a call of a noreturn routine? */
bool never_returns(const struct unit *unit, CXCursor code);
