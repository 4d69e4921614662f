/* Timed parts of a routine: loops, ranges of lines and call sites. */
#pragma once

#include "instrumentor/fortran/plan.h"

/* These two add to the plan's regions. `placed` has a flag for each rule of the selection file. */
void plan_ranges(struct plan *plan, bool *placed);
void plan_loops(struct plan *plan, unsigned most_depth);

void report_unplaced_ranges(const struct source *source, const struct selection *selection,
                            const bool *placed);

/* Why the statements cannot be a region, or NULL. */
const char *region_obstacle(const struct plan *plan, const struct statement *first,
                            const struct statement *last);

/* Then these change the statements, in this order. */
void bracket_regions(struct plan *plan);
void bracket_calls(struct plan *plan);
void close_regions_at_jumps(struct plan *plan);
