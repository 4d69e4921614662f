/* Goes through the waits from the last to the first. Each hands its cost, with all the waiting that
   it caused in turn, to the delays and the earlier waits behind it. The critical path is found on
   the way: it runs back along a lane, and at each wait crosses to the lane that was waited for. */
#pragma once

#include "analysis/waits/replay.h"

/* Nanoseconds of waiting that one lane's time on one path caused. */
struct origin {
    uint32_t lane, path;
    double total, direct;
    double lost; /* the total, with the team of a rank that waits counted too */
};

struct segment {
    int64_t start, end;
    uint64_t lane;
};

struct origins {
    LIST_OF(struct origin) all;
    struct spill critical_path; /* a stack of segments, with the first on top */
};

/* Uses up the replay's waits. */
struct origins find_origins(const struct lanes *lanes, struct replay *replay);
void origins_free(struct origins *origins);
