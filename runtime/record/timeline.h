/* A timeline of fixed size: when a thread was in MPI, in I/O and waiting. The rest is computing.
   The bins double in width whenever the run outgrows them. */
#pragma once

#include "runtime/record/record.h"
#include "runtime/record/tree.h"

struct prof_timeline {
    int shift; /* a bin is 2^shift ticks wide, and the first begins with the process */
    int64_t bins[TIMELINE_BINS][ACTIVITY_COUNT];
};

void profrt_timeline_spread(struct prof_timeline *timeline, enum activity activity, int64_t start,
                            int64_t end);
void profrt_timeline_add(struct prof_thread *thread, enum activity activity, int64_t start,
                         int64_t end);
