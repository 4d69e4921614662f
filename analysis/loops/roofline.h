/* Places a loop under a machine's ceilings. Its operations, and the bytes that it takes from each
   level of memory, each need a least time. The longest of these sets its roof. */
#pragma once

#include "analysis/loops/ceilings.h"
#include "analysis/loops/loops.h"

/* Rates are in operations a second, at the loop's intensity. */
struct placement {
    const char *roof; /* the ceiling that binds it first; NULL if the loop cannot be placed */
    double use; /* how much of that ceiling it takes; a little over 1 for a loop at its roof */
    /* A level that could not have given the loop its estimated traffic in the time, and that is
       thus left out; or NULL. */
    const char *outrun;
    bool is_memory_bound; /* its roof is that of memory, and it is near it */
    double roof_rate;
    double top_rate; /* with its data in L1 and the widest vectors */
    double fraction_of_peak;
    /* How many times faster it would be at its roof; at its roof if it had the widest vectors; and
       at the top. */
    double gain, gain_with_vectors, gain_to_top;
};

/* A loop with no operations is placed by its bytes alone, and its rates are 0. */
struct placement place_loop(const struct hot_loop *loop, const struct ceilings *ceilings);

/* Phrases on why a placement may mislead. */
text_list placement_warnings(const struct hot_loop *loop, const struct placement *placement);

/* A sentence if the ceilings are not those of the run's host or of as many busy cores, else NULL.
   The caller frees it. */
char *ceilings_mismatch(const struct loop_report *report, const struct ceilings *ceilings);
