/* What changed between two sets of runs, and whether noise could explain it. */
#pragma once

#include "analysis/analyses/series.h"
#include "analysis/analyses/statistics.h"

enum change_verdict {
    CHANGE_SAME,
    CHANGE_SLIGHT, /* it changed, but by too little of the total to matter */
    CHANGE_NOISE,  /* the repeats vary as much */
    CHANGE_SLOWER,
    CHANGE_FASTER,
    CHANGE_UNKNOWN /* a run did not get to its end, so it did less work */
};

struct change {
    uint32_t entry; /* in the series' routines or paths */
    struct sample before, after;
    double calls_before, calls_after;
    double chance; /* of so large a change from noise alone; NAN without repeats */
    enum change_verdict verdict;
};
typedef LIST_OF(struct change) change_list;

struct fact_change {
    const char *name;
    char *before, *after; /* NULL where absent; of a list, only the lines that the other lacks */
};

struct diff {
    const struct series *series;
    size_t before_count;             /* the series' first runs; the rest came after */
    const struct series_run *broken; /* the first that is not whole, or NULL */
    struct change total;
    /* Of exclusive amounts, the largest change first. Paths are many, so slight ones are left out.
     */
    change_list routines, paths;
    LIST_OF(struct fact_change) facts;
};

struct diff diff_of(const struct series *series, size_t before_count);
void diff_free(struct diff *diff);

/* As a fraction of the amount before; infinite for something new. */
double relative_change(const struct change *change);

/* Of the inclusive amount of the routines with this name. False if one side has none. */
bool diff_of_routine(const struct diff *diff, const char *name, struct change *change);

/* Did it grow by more than a fraction, and by more than noise explains? */
bool change_exceeds(const struct change *change, double fraction);

const char *change_verdict_name(enum change_verdict verdict);
