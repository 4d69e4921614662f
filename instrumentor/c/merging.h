/* What a compiler may merge into its callers, where a branch or a call would change the result. */
#pragma once

#include "instrumentor/c/unit.h"

/* Sets each routine's `mentions` and `is_never_inlined`, on which its work depends. */
void find_mentions(struct unit *unit);

/* Sets `is_in_light_loop`. */
void find_calls_in_loops(struct unit *unit);

/* By the keyword, or by being an operator or defined in its class. */
bool is_declared_inline(const struct routine *routine);

/* Also a lambda, a template, or a C++ routine in a header. */
bool is_inline_by_form(const struct unit *unit, const struct routine *routine);

/* May it become part of a loop that is vectorised? */
bool may_merge_into_loop(const struct unit *unit, const struct routine *routine);

/* Has the program asked for it to be inlined or vectorised, whatever it holds? */
bool must_merge(const struct unit *unit, const struct routine *routine);

/* Where the processor can fuse a multiplication with an addition, these may have one in the
   routine and the other in its caller. A branch between the two would change the rounding. */
bool may_fuse_result(const struct unit *unit, const struct routine *routine);
bool may_fuse_argument(const struct unit *unit, const struct routine *routine);

/* Is it a small routine that changes the rounding mode? Compilers do not know that arithmetic
   depends on that, and a branch at the end lets them move it past the call that restores the mode.
 */
bool sets_rounding(const struct unit *unit, const struct routine *routine);
