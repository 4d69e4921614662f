/* With PROF_SAMPLING, the code that has no probe gets nodes too. */
#pragma once

#include "analysis/sampling/callers.h"

enum thread_state {
    IN_USER_CODE,
    IN_KERNEL,
    ASLEEP
};

/* The node for a sample, which continues its true path. */
uint32_t sampled_row(struct paths *paths, struct true_path path, const call_list *calls,
                     enum thread_state state);

/* After the last sample. */
void finish_sampled_rows(struct paths *paths, struct run *run, const struct thread *thread);
