/* The timers and phases that a selection file puts on ranges of lines. */
#pragma once

#include "instrumentor/c/unit.h"

void probe_ranges(struct unit *unit);
