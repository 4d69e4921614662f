/* Takes blame and the critical path down to the routines that only samples see. */
#pragma once

#include "analysis/waits/critical_path.h"
#include "analysis/waits/suspects.h"

/* Blame goes to those in which the late thread spent more than the others, and the critical path in
   proportion to the samples. It adds paths. */
void refine_by_samples(struct lanes *lanes, const struct suspects *suspects,
                       struct origins *origins, struct critical_path *critical);
