/* What the lanes did along the critical path. */
#pragma once

#include "analysis/waits/origins.h"

struct critical_path {
    double *by_path, *by_lane;     /* nanoseconds */
    LIST_OF(struct segment) drawn; /* a few thousand at most, with the shortest merged */
};

/* Uses up the segments. */
struct critical_path follow_critical_path(const struct lanes *lanes, const struct replay *replay,
                                          struct origins *origins);
void critical_path_free(struct critical_path *path);
