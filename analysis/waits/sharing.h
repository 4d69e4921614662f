/* The lanes of a trace, digested by this process alone or by all that a launcher has started.

   prof links no MPI, so the processes meet in a directory of the run's, where each claims a share
   and leaves its digest. The first does whatever nobody has claimed, so it needs none of them. */
#pragma once

#include "analysis/trace/trace.h"
#include "analysis/waits/crew.h"
#include "analysis/waits/lanes.h"

struct crew crew_of_launcher(void);

/* For the crew's first member. */
struct lanes lanes_of_trace(struct trace *trace, struct crew crew);

/* For the others, which print nothing of their own. Returns their exit status. */
int help_with_trace(const char *run_argument, struct crew crew);
