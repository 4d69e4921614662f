/* The variables in which probes count; see runtime/probe/counts.h. */
#pragma once

#include "instrumentor/c/statements.h"

/* The routine's count, as an lvalue. The first call has it declared. */
const char *count_of(struct unit *unit, struct routine *routine);

/* A compiler does not vectorise a loop that stores to a count only in a branch. This makes such a
   loop of the routine's store to it on every trip. */
void steady_counts_in_loops(struct unit *unit, struct routine *routine);

/* The declarations, and what makes them known to the runtime and the readers. */
void write_counts(const struct unit *unit, FILE *out);
