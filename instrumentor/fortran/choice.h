/* Decides which probe a routine gets, by the rule that doc/building.md states. */
#pragma once

#include "instrumentor/fortran/scopes.h"
#include "instrumentor/selection.h"

/* After find_work. */
bool needs_start_and_stop(const struct source *source, struct scope *routine,
                          struct routine_choice choice);
