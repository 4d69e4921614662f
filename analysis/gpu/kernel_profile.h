/* What a kernel's hardware metrics say: its arithmetic and traffic, its place on the device's
   roofline, why its warps stall, and what limits it. A figure that the chip lacks is NAN. */
#pragma once

#include <stddef.h>

#include "runtime/format/gpu_metrics.h"

enum {
    PRECISION_COUNT = 3,
    LEVEL_COUNT = 3,
    MOST_STALLS = 3
};

struct kernel_profile {
    double seconds; /* of one replay */
    struct kernel_precision {
        const char *name; /* "double", "single", "half" */
        double operations, peak_rate;
    } precisions[PRECISION_COUNT];
    struct kernel_level {
        const char *name; /* "L1", "L2", "DRAM" */
        double bytes, hit_rate, throughput;
    } levels[LEVEL_COUNT];

    /* The roofline. Tensor cores' operations are not counted. */
    double operations, rate, intensity; /* the last in operations for each byte of DRAM */
    double peak_rate;                   /* for this mix of precisions */
    double peak_bandwidth, roof;

    struct kernel_stall {
        const char *reason, *advice;
        double share; /* of a warp's cycles */
    } stalls[MOST_STALLS];
    size_t stall_count; /* the largest come first */
};

struct kernel_profile kernel_profile_of(const double metrics[GPU_METRIC_COUNT]);

/* An allocated sentence or two, or NULL if the metrics do not say. `waves` may be NAN. */
char *kernel_limit(const double metrics[GPU_METRIC_COUNT], double waves);
