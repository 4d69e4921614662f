/* PROF_RANKS, which limits costly detail to some ranks of a job. */
#pragma once

#include <stdbool.h>

/* Should this process trace and sample? True outside a job, and when PROF_RANKS is unset or cannot
   be read. Before MPI_Init the rank is the one that the launcher gave. Async-signal-safe. */
bool profrt_rank_has_detail(void);
