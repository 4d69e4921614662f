/* Lanes know only the routines that read the clock. Below those, the profile's samples say where
   the time went, though not when. */
#pragma once

#include "analysis/model/profile.h"
#include "analysis/waits/lanes.h"

/* Was the node's time taken from its parent's by samples? A lane has it in the parent. */
bool is_shared_out(const struct run *run, const struct node *node);

/* A lane's profile, in terms of the lanes' paths. Starts zeroed, and is reused. */
struct lane_profile {
    struct profile profile;
    LIST_OF(uint32_t) paths; /* by node; empty if the thread has no profile */
    LIST_OF(uint32_t) timed; /* by node: the path that has its time in the lane */
};

/* It adds the paths that only the profile has. */
void load_lane_profile(struct lane_profile *loaded, struct lanes *lanes, const struct lane *lane);
void lane_profile_free(struct lane_profile *loaded);

/* Adds those of every lane. */
void add_sampled_paths(struct lanes *lanes);

/* So much of a lane's time on a path really belongs to some paths below it. */
struct hidden {
    uint32_t path;
    double part;
};

typedef LIST_OF(struct hidden) hidden_list;

/* For each lane, where the time of some paths lies hidden. Their paths must have been added. */
hidden_list *find_hidden_work(struct lanes *lanes, const bool *is_within);
