/* The hot loops: times from a timed run, counts from PAPI or a counting run, and the build's notes.
   Rates are those of one thread, since times and counts are both summed over the threads. */
#pragma once

#include "analysis/loops/ceilings.h"
#include "analysis/loops/figures.h"
#include "analysis/loops/notes.h"
#include "analysis/loops/watched.h"

enum vectorisation {
    VECTORISATION_UNKNOWN,
    VECTORISATION_SCALAR,
    VECTORISATION_PARTLY,
    VECTORISATION_VECTORISED
};

enum bottleneck {
    BOTTLENECK_UNKNOWN,
    BOTTLENECK_LATENCY,
    BOTTLENECK_BANDWIDTH,
    BOTTLENECK_ARITHMETIC,
    BOTTLENECK_INTEGER
};

enum dependence {
    DEPENDENCE_UNKNOWN,
    DEPENDENCE_INDEPENDENT,
    DEPENDENCE_REDUCTION,
    DEPENDENCE_CARRIED
};

/* What a watched run shows of one loop of a nest. */
struct loop_level {
    uint32_t line, depth;
    const struct watched_loop *seen; /* or NULL */
    enum dependence dependence;
    text_list explanations;
    char *directive, *simd_directive; /* NULL if that one would not be right */
    bool is_outermost;                /* of those in its nest that have a directive */
    double seconds, gain, run_gain;   /* how many times faster threads would make it, and the run */
};

/* A figure that is not known is NAN. */
struct hot_loop {
    struct loop_figures figures;
    double share; /* of the time spent computing */
    const struct source_loop *nest;
    size_t nest_count;
    LIST_OF(struct loop_level) levels; /* one for each of the nest; none without a watched run */

    enum vectorisation vectorisation;
    unsigned bits, lanes;        /* of its vectors; 0 if not known */
    const char *reason;          /* for its first inner loop that is scalar; or "" */
    enum access_pattern pattern; /* the worst in its inner loops; ACCESS_PATTERNS for none */

    double flops, bytes;
    /* The bytes that it takes from each level or beyond. Those of L1 are `bytes`. */
    double traffic[LEVEL_COUNT];
    double scattered_bytes;                                         /* see COUNTED_SCATTERED */
    double vector_share, single_share, width_shares[KERNEL_WIDTHS]; /* of the operations */
    bool are_counts_scaled; /* the counting run made other trips than the timed one */
    double flop_rate, byte_rate, intensity;

    enum bottleneck bottleneck;
    char *bottleneck_evidence; /* a sentence; or NULL */
    bool is_driver;            /* it mostly runs other timed loops, as one over time steps does */
};

struct loop_report {
    struct run *run;     /* that the regions belong to, and the times come from */
    struct run *counted; /* that a counting run's counts come from; or NULL */
    bool has_times;      /* false if there is only a counting run */
    double seconds;      /* spent computing */
    enum count_source flop_source;
    struct watched_run watched;     /* its run is NULL if there is none */
    unsigned threads;               /* that gains are estimated for */
    LIST_OF(struct hot_loop) loops; /* the most time first, but drivers last */
    text_list remarks;              /* sentences on what is missing, and how to get it */

    struct loop_notes notes;
    struct run *partner, *watched_partner; /* the runs that were found, which the report owns */
};
