/* Lanes know only the routines that read the clock. Below those, samples say where the time went.
 */
#pragma once

#include "analysis/model/profile.h"
#include "analysis/waits/lanes.h"

/* For each node, the one that has its time in a lane. That is an earlier one where samples have
   moved the time to it. The caller frees the array. */
uint32_t *find_timed_nodes(const struct run *run, const struct profile *profile);

/* A lane's profile, in terms of the lanes' paths. Starts zeroed, and is reused. */
struct lane_profile {
    struct profile profile;
    LIST_OF(uint32_t) paths; /* by node; empty if the thread has no profile */
    const struct thread *thread;
    LIST_OF(uint32_t) timed; /* by node: the path that has its time in the lane */
};

/* It adds the paths that only the profile has. */
void load_lane_profile(struct lane_profile *loaded, struct lanes *lanes, const struct lane *lane);
void lane_profile_free(struct lane_profile *loaded);

/* Adds those of every lane, and those of the samples that its calls carry. */
void add_sampled_paths(struct lanes *lanes);

/* Of a lane's time on a path, `base` nanoseconds and a `part` really belong to paths below it. */
struct hidden {
    uint32_t path;
    const struct lane_site *site; /* of the call that follows the work; NULL for any */
    double base, part;
};

typedef LIST_OF(struct hidden) hidden_list;

/* For each lane, where the time of some paths lies hidden. Their paths must have been added. */
hidden_list *find_hidden_work(struct lanes *lanes, const bool *is_within);
