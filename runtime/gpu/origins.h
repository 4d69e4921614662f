/* Where on the host a piece of device work was asked for. */
#pragma once

#include "runtime/core/thread.h"

/* One for each distinct path, and never freed. */
struct gpu_origin {
    const struct prof_node *node; /* of the CUDA call */
    /* Where no probed routine is on the node's path: the routines on the stack, outermost first. */
    size_t caller_count;
    const struct prof_region *callers[];
};

/* For the calling thread, whose current node is the CUDA call. NULL when there is no more room. */
const struct gpu_origin *gpu_origin_here(void);
