/* Times the calls that --prof-calls names. The call's own text stays as it is, so its arguments are
   evaluated once, in the compiler's own order, and within the timer. */
#pragma once

#include "instrumentor/c/unit.h"

void probe_calls(struct unit *unit, const struct routine *routine);

/* Names the wanted calls in a routine in which none can be timed. */
void report_calls(const struct unit *unit, const struct routine *routine, const char *why);
