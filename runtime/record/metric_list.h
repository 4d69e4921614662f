/* What is measured: TIME always, then CPU_TIME and the counters that PROF_METRICS names. */
#pragma once

#include "runtime/format/format.h"

enum {
    MAX_REQUESTED_METRICS = 2 * MAX_METRICS
};

struct prof_metrics {
    unsigned count;
    const char *names[MAX_METRICS];
    unsigned first_counter; /* 2 if CPU_TIME is metric 1, else 1 */
    unsigned missing_count;
    struct {
        const char *name, *cause;
    } missing[MAX_REQUESTED_METRICS];
};

extern struct prof_metrics profrt_metrics;
