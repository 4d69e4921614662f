/* The hot loops: times from a timed run, counts from PAPI or a counting run, and the build's notes.
   Rates are those of one thread, since times and counts are both summed over the threads. */
#pragma once

#include "analysis/loops/ceilings.h"
#include "analysis/loops/figures.h"
#include "analysis/loops/notes.h"

enum vectorisation {
    VECTORISATION_UNKNOWN,
    VECTORISATION_SCALAR,
    VECTORISATION_PARTLY,
    VECTORISATION_VECTORISED
};

/* A figure that is not known is NAN. */
struct hot_loop {
    struct loop_figures figures;
    double share; /* of the time spent computing */
    const struct source_loop *nest;
    size_t nest_count;

    enum vectorisation vectorisation;
    unsigned bits, lanes;        /* of its vectors; 0 if not known */
    const char *reason;          /* for its first inner loop that is scalar; or "" */
    enum access_pattern pattern; /* the worst in its inner loops; ACCESS_PATTERNS for none */

    double flops, bytes;
    /* The bytes that it takes from each level or beyond. Those of L1 are `bytes`. */
    double traffic[LEVEL_COUNT];
    double vector_share, single_share, width_shares[KERNEL_WIDTHS]; /* of the operations */
    bool are_counts_scaled; /* the counting run made other trips than the timed one */
    double flop_rate, byte_rate, intensity;
};

struct loop_report {
    struct run *run;     /* that the regions belong to, and the times come from */
    struct run *counted; /* that a counting run's counts come from; or NULL */
    bool has_times;      /* false if there is only a counting run */
    enum count_source flop_source;
    LIST_OF(struct hot_loop) loops; /* the most time first */
    text_list remarks;              /* sentences on what is missing, and how to get it */

    struct loop_notes notes;
    struct run *partner; /* the run that was found, which the report owns */
};
