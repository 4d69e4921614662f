/* The marks of a --prof-dependences build; doc/internals/dependences.md has the design. */
#pragma once

#include "instrumentor/fortran/plan.h"

/* After the loops have their timers, which must lie outside these marks. */
void mark_watches(struct plan *plan, bool marks_loops);
