/* A routine is trivial if it is small, has no loop and calls only its like. A probe there would
   cost more than the routine, and stop inlining and vectorisation. */
#pragma once

#include "instrumentor/c/unit.h"

bool is_trivial(const struct unit *unit, CXCursor routine);
