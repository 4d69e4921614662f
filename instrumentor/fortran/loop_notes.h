/* Describes the loops of a timed nest and their array references; see instrumentor/strides.h. */
#pragma once

#include "instrumentor/fortran/plan.h"

void note_loop_nest(const struct plan *plan, const struct statement *loop);
