/* A trivial routine has no probe at all; see instrumentor/work.h. A header's routine must be judged
   alike in every file that includes it, or only some of its calls would be counted. */
#pragma once

#include "instrumentor/c/unit.h"

/* After every routine's work is known. */
bool is_trivial(const struct unit *unit, const struct routine *routine);
