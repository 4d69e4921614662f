/* A call tree's largest paths, each followed by its callees from the largest down. */
#pragma once

#include "analysis/model/profile.h"

struct outline_line {
    uint32_t node;
    int depth;
};

struct tree_outline {
    LIST_OF(struct outline_line) lines;
    size_t path_count; /* that were called or took time, in the outline or not */
};

/* The caller frees `lines.items`. */
struct tree_outline tree_outline_of(const struct profile *profile, size_t metric, size_t most);
