/* A profile as call stacks, for the formats that are lists of them. */
#pragma once

#include "analysis/model/profile.h"

/* Starts with only `profile` set. */
struct stacks {
    const struct profile *profile;
    size_t position;
    /* Of the current stack. The root is a frame only in the stack for its own time. */
    LIST_OF(uint32_t) regions; /* innermost first */
    uint64_t calls;
    const struct amount *amounts;
};

/* Moves to the next path that was called or took time, or to the next row if there are no paths.
   Returns false, having freed what it held, after the last. */
bool next_stack(struct stacks *stacks);
