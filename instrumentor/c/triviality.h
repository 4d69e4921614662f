/* A trivial routine, an inline accessor or wrapper in C++, is not even counted. Such routines nest
   many deep and inline to next to nothing, so counts would stop the inlining of all above them.
   A header's routine must be judged alike in every file, or only some of its calls would count. */
#pragma once

#include "instrumentor/c/unit.h"

/* After every routine's work is known. */
bool is_trivial(const struct unit *unit, const struct routine *routine);
