/* An optimising compiler turns tail recursion into a loop, and programs rely on it to recurse
   deeper than the stack. An exit after the call would stop that. So on a cycle of tail calls each
   routine hands its frame to the next, and the last one exits for all. */
#pragma once

#include "instrumentor/c/unit.h"

/* Sets `hands_over` and `takes_over`. */
void find_tail_recursion(struct unit *unit);

/* `number` is that of the routine's site. */
void wrap_tail_calls(struct unit *unit, const struct routine *routine, unsigned number);
