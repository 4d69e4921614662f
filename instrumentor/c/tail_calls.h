/* An optimising compiler turns tail recursion into a loop, and programs rely on it to recurse
   deeper than the stack. An exit after the call would stop that. So on a cycle of tail calls each
   routine hands its frame to the next, and the last one exits for all.

   A cycle may also run through pointers or other files, as in a threaded interpreter. Its routines
   then have one signature. Such calls nest as usual up to a depth, past which each caller exits
   before its call. */
#pragma once

#include "instrumentor/c/unit.h"

/* Sets `takes_over`, once the probes are chosen. */
void find_tail_recursion(struct unit *unit);

/* `number` is that of the routine's site. Returns whether there are any. */
bool wrap_tail_calls(struct unit *unit, const struct routine *routine, unsigned number);
