/* The binned timeline that every run has. */
#pragma once

#include "analysis/model/run.h"

struct timeline {
    double bin_width; /* seconds; the first bin begins with the process */
    size_t bin_count; /* up to the process's end, so the last may be part full */
    /* The part of each bin, from 0 to 1, spent in each activity. The rest was computing. */
    double shares[TIMELINE_BINS][ACTIVITY_COUNT];
};

/* False if the thread only computed, or if a foreign profile has no timeline. */
bool timeline_load(struct timeline *timeline, const struct thread *thread);
