/* The data caches of this machine, for the counting run's model and for the roofline's ceilings. */
#pragma once

#include <stddef.h>

enum {
    CACHE_LEVELS = 3,
    CACHE_LINE_BYTES = 64
};

struct cache_shape {
    size_t bytes;       /* of one cache; 0 if there is none, or the system does not say */
    unsigned instances; /* on the whole machine; at least 1 */
};

/* Level 0 is L1. */
struct cache_shape cache_shape_of(unsigned level);
