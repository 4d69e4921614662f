/* System noise: delays of like length that strike computing threads at a steady rate. */
#pragma once

#include "analysis/trace/trace.h"

/* Times are in seconds. */
struct noise_source {
    double length, period;
    double lost; /* by the delays that were seen, on all threads */
    uint64_t count;
    LIST_OF(uint32_t) streams; /* that it struck */
    /* If it always comes after so many turns of one region's code, it may be the program's own
       doing. 0 and NONE otherwise. */
    uint64_t every_turns;
    uint32_t region;
};

struct noise {
    LIST_OF(struct noise_source) sources; /* the costliest first */
    /* The time spent in code that repeats often enough for a delay to show. With little of it,
       finding nothing says nothing. */
    double examined;
};

struct noise noise_find(struct trace *trace);
void noise_free(struct noise *noise);
