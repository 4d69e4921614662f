/* A routine is trivial if it is small, has no loop and calls only its like. A probe there would
   cost more than the routine, and stop inlining and vectorisation. */
#pragma once

#include "instrumentor/c/unit.h"

/* If that holds only in some instances of a template, it sets `small_when`. */
bool is_trivial(const struct unit *unit, struct routine *routine);

/* The same for an expression within a routine. */
bool is_trivial_expression(const struct unit *unit, const struct routine *routine,
                           CXCursor expression);
