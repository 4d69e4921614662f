/* Where on the host a piece of device work was asked for. */
#pragma once

#include "runtime/core/thread.h"

/* One for each distinct path, and never freed. */
struct gpu_origin {
    const struct prof_node *node; /* of the call or the construct */
    uint32_t python_stack; /* from profrt_call_stack, in a process with an interpreter; or 0 */
    /* Where no probed routine is on the node's path: the routines on the stack, outermost first. */
    size_t caller_count;
    const struct prof_region *callers[];
};

/* The origin of work that is not to be counted. */
extern const struct gpu_origin gpu_ignored_origin;

/* For the calling thread, whose current node asks for work. NULL when there is no more room, and
   the ignored one during a pause. */
const struct gpu_origin *gpu_origin_here(void);

/* An address within the program's own call that led here, through a device's runtime; or NULL. */
const void *gpu_caller_here(void);
