/* Lanes know only the routines that read the clock. Below those, the profile's samples say where
   the time went, though not when. */
#pragma once

#include "analysis/waits/critical_path.h"

/* Moves blame down to the sampled routines in which the late thread spent more than the others,
   and the critical path down in proportion to the samples. It adds paths. */
void refine_by_samples(struct lanes *lanes, struct origins *origins,
                       struct critical_path *critical);
