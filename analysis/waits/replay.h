/* Walks all lanes together in order of time. It finds each wait, and when each call would end after
   a change. Only what is in flight is held. */
#pragma once

#include "analysis/waits/change.h"
#include "analysis/waits/links.h"
#include "analysis/waits/suspects.h"

/* Stored after its shares, so that the waits can be read from the last to the first. */
struct found_wait {
    int64_t ready;
    float nanoseconds, weight; /* a weight of 0 is idleness, which only the critical path needs */
    uint32_t lane, late_lane;
    uint32_t first_wait, last_wait;
    uint32_t earlier_wait;
    float passed_on, passed_back;
    uint32_t share_count : 31;
    bool holds_up_team : 1; /* it is in MPI */
};

/* The waiting at one place, of one kind. */
struct place_waiting {
    uint32_t place;
    enum wait_kind kind;
    double waits, nanoseconds, longest;
    uint32_t most_awaited; /* a lane */
    double for_most_awaited;
};

struct lane_outcome {
    int64_t end, predicted_end;
    uint32_t waits;
    double waited;
};

struct replay {
    /* What is wanted. */
    const struct change *change;
    bool finds_waits, counts_samples;

    struct lane_outcome *outcomes; /* by lane */
    int64_t start, end, predicted_end;
    uint32_t last_lane;
    struct spill waits;
    LIST_OF(struct place_waiting) places;
    struct suspects suspects;
    double unknown; /* nanoseconds in calls whose partners are missing */
    bool has_overflowed;
};

void replay_lanes(struct lanes *lanes, struct replay *replay);
void replay_free(struct replay *replay);
