/* Places a loop under a machine's ceilings, in the cache-aware roofline model: its intensity is
   fixed by its instructions, and each level of memory is a roof of its own. */
#pragma once

#include "analysis/loops/ceilings.h"
#include "analysis/loops/loops.h"

/* Rates are in operations a second, at the loop's intensity. */
struct placement {
    const char *roof; /* the nearest above the loop; NULL if the loop cannot be placed */
    /* A level whose bandwidth the loop barely passes, as one bound by that level does if it finds
       some of its data in a nearer cache; or NULL. */
    const char *just_passed;
    double roof_rate;
    double top_rate; /* with its data in L1 and the widest vectors */
    double fraction_of_peak;
    double gain, gain_to_top; /* how many times faster it would be at those roofs */
};

/* A loop with no operations is placed by its bytes alone, and its rates are 0. */
struct placement place_loop(const struct hot_loop *loop, const struct ceilings *ceilings);

/* A sentence if the ceilings are those of another host than the run's, else NULL. The caller frees
   it. */
char *host_mismatch(const struct run *run, const struct ceilings *ceilings);
