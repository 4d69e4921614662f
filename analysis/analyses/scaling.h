/* How time changes with the number of cores, in total and by routine. */
#pragma once

#include "analysis/analyses/scaling_model.h"
#include "analysis/analyses/series.h"
#include "analysis/readers/timing_table.h"

struct scaling_point {
    double cores, seconds;      /* the mean of the repeats */
    double speedup, efficiency; /* against the fewest cores */
    size_t repeats;             /* 0 for an extrapolated point */
};

struct routine_scaling {
    const struct region *region;
    double *seconds;    /* exclusive, at each measured point */
    double last;        /* at the last of them */
    double correlation; /* with the total; NAN if unknown */
    struct scaling_model model;
    /* At the last point, which is extrapolated if there are models. */
    double predicted, excess; /* the excess is what perfect scaling would not take */
};

struct scaling_request {
    bool is_weak; /* the problem grew with the cores */
    double reach; /* the cores to extrapolate to; 0 for the usual */
};

struct scaling {
    bool is_weak;
    LIST_OF(struct scaling_point) points; /* by cores; the measured ones come first */
    size_t measured_count;
    struct scaling_model model;
    LIST_OF(struct routine_scaling) routines; /* the longest at the most cores first */
    const struct routine_scaling *limiter;    /* NULL if none stands out */
};

/* `series` is NULL, or has a run for each timing. The timings must hold two numbers of cores. */
struct scaling scaling_of(const timing_list *timings, const struct series *series,
                          struct scaling_request request);
void scaling_free(struct scaling *scaling);
