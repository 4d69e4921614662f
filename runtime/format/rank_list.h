/* The value of PROF_RANKS, which `prof run` checks and the runtime obeys. */
#pragma once

#include <stdbool.h>

/* False if the text is no list of ranks. An empty one, or "all", lists every rank. */
bool format_read_rank_list(const char *at, int rank, bool *listed);
