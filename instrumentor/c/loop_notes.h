/* Describes the loops of a timed nest and their array references; see instrumentor/strides.h. */
#pragma once

#include "instrumentor/c/statements.h"

void note_loop_nest(const struct unit *unit, const statement_list *statements, size_t index);
