/* The most that one core of a machine can compute and move. */
#pragma once

#include <stdbool.h>

#include "analysis/loops/kernels.h"

enum memory_level {
    LEVEL_L1,
    LEVEL_L2,
    LEVEL_L3,
    LEVEL_MEMORY,
    LEVEL_COUNT
};

/* A rate is 0 if the machine has no such width or level. */
struct ceilings {
    char host[128];
    unsigned threads;                 /* that ran at once */
    double flop_rates[KERNEL_WIDTHS]; /* in double precision */
    double byte_rates[LEVEL_COUNT];
    double working_sets[LEVEL_COUNT]; /* the bytes that each thread went over */
};

/* More threads than this would take turns, and not compete for the bandwidth. */
unsigned usable_processors(void);

/* Takes a few seconds. False if this is not an x86-64. */
bool measure_ceilings(struct ceilings *ceilings, unsigned threads);

/* Of the widest vectors. */
double vector_peak(const struct ceilings *ceilings);

const char *width_name(unsigned width);
const char *level_name(enum memory_level level);
