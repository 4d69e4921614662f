/* Libraries, MPI's above all, start threads that only sleep. Sampling finds them, and they would
   halve every mean. */
#pragma once

#include "analysis/model/run.h"

/* Takes them out of the run, before anything points at its threads. The caller frees the index,
   which has a sleeper_key for each. */
struct index remove_sleepers(struct run *run);

static inline uint64_t sleeper_key(const struct run *run, const struct process *process,
                                   uint32_t thread_number)
{
    return (uint64_t)(process - run->processes.items) << 32 | thread_number;
}
