/* Gives allocations and I/O the call paths of their stacks, where probes give them none. */
#pragma once

#include "analysis/model/profile.h"

/* For a thread that has just been decoded. Fills its `stack_events`, and leaves one event for each
   name and path. */
void place_events(const struct run *run, const struct thread *thread, struct profile *profile);
