/* Decides which probe each routine gets. */
#pragma once

#include "instrumentor/c/unit.h"

/* Sets every routine's `is_barred`, `choice` and `probe`. */
void choose_routines(struct unit *unit);

/* May loops, calls and ranges of lines in the routine be timed? */
bool takes_inner_probes(const struct unit *unit, const struct routine *routine);
