/* Theoretical occupancy: the share of a multiprocessor's warps that a launch's shape lets it hold.
 */
#pragma once

#include "runtime/format/gpu_sections.h"

struct occupancy {
    double share;      /* NAN if the device's limits are unknown */
    const char *limit; /* "registers", "shared memory", "block size"; "" if nothing limits it */
    double waves;      /* the grid's blocks over those that the whole device holds at once */
};

struct occupancy occupancy_of(const uint64_t shape[SHAPE_FIELD_COUNT],
                              const uint64_t limits[GPU_LIMIT_COUNT]);
