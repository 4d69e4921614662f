/* The marks of a --prof-dependences build; doc/internals/dependences.md has the design. */
#pragma once

#include "instrumentor/c/unit.h"

/* After its loops have their timers, which must lie outside these marks. */
void mark_watches(struct unit *unit, const struct routine *routine);

/* Makes calls of the built-in copies and fills, which the compiler would expand with no hooks. */
void expose_builtins(struct unit *unit);

/* For the prelude. */
void declare_watch_marks(const struct unit *unit, FILE *out);
