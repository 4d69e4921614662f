/* Decides which routines get a probe. */
#pragma once

#include "instrumentor/c/unit.h"

/* Sets every routine's `is_barred`, `choice` and `is_probed`. */
void choose_routines(struct unit *unit);

/* May loops, calls and ranges of lines in the routine be timed? */
bool takes_inner_probes(const struct unit *unit, const struct routine *routine);
