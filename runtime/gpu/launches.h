/* A record of device work comes long after the call that asked for it, and names that call only by
   a number. This keeps the recent calls' origins by their numbers. */
#pragma once

#include "runtime/gpu/origins.h"

enum {
    LAUNCHES_KEPT = 1 << 16 /* in practice; the table has room for four times as many */
};

void gpu_note_launch(uint32_t correlation, const struct gpu_origin *origin);

/* NULL if it was never noted, or is forgotten. One launch of a graph is asked for many times. */
const struct gpu_origin *gpu_find_launch(uint32_t correlation);

void gpu_launches_forked(void);
