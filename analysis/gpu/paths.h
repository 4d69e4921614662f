/* The host's call path that asked for a piece of device work. */
#pragma once

#include "analysis/gpu/recorded.h"
#include "analysis/model/profile.h"

struct launch_path {
    char *text;       /* allocated: "main => solve => cudaLaunchKernel", or "" if unknown */
    uint32_t routine; /* the innermost of the user's, or NONE */
};

/* Gives the thread's tallies that have Python's stacks their callers. */
void name_python_callers(const struct run *run, const struct thread *thread,
                         struct gpu_recorded *recorded);

/* `profile` is that of the tally's thread, or NULL. */
struct launch_path launch_path_of(const struct run *run, const struct profile *profile,
                                  const struct gpu_recorded *recorded,
                                  const struct gpu_tally *tally);
