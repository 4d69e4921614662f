/* Which of a run's metrics count the work of its loops. */
#pragma once

#include "analysis/model/run.h"
#include "runtime/format/counted.h"

enum count_source {
    COUNTS_NONE,
    COUNTS_FROM_PAPI, /* operations only */
    COUNTS_FROM_TRANSLATION
};

/* The run's metrics that hold each count; NONE where it has none. */
struct count_metrics {
    uint32_t counts[COUNTED_KINDS], flops[COUNTED_512 + 1], memory_misses;
};

struct count_metrics count_metrics_of(const struct run *run);
enum count_source count_source_of(const struct run *run);
