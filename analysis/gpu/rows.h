/* A process's kernels and copies as the rows of a flat profile, for exports that know only threads.
 */
#pragma once

#include "analysis/gpu/recorded.h"

struct gpu_row {
    uint32_t thread; /* each device takes a number after those of the process's threads */
    uint32_t region;
    struct gpu_figures figures;
};
typedef LIST_OF(struct gpu_row) gpu_row_list;

/* The caller frees the items. */
gpu_row_list gpu_rows_of(const struct run *run, const struct process *process);
