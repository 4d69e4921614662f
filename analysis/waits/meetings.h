/* Where many meet: collectives, a team's fork and barriers, and locks. */
#pragma once

#include "analysis/waits/links.h"

struct meeting {
    uint64_t key, group;
    struct point latest, source;
    int64_t latest_predicted;
    uint32_t size, arrived, present;
    uint32_t first_joined; /* a lane */
    bool is_open;          /* to arrivals */
};

struct lock {
    struct point released[2]; /* the last, and the last by another lane */
    uint32_t holder;          /* a lane that has not been seen to release it */
    int64_t taken;            /* when it took it */
    bool was_seen_taken;      /* by the last to release it; libgomp's free locks are not */
};

/* Set `parties`, and zero the rest. */
struct meetings {
    struct party *parties;
    const uint32_t *first_lanes; /* by rank; NONE for one that has none */
    size_t ranks;
    bool has_overflowed;

    POOL_OF(struct meeting) pool;
    struct index open, pending, lock_index;
    LIST_OF(struct lock) locks;
};

/* The key of the team or the communicator of a sync. */
uint64_t group_key(const struct party *party, const struct sync *sync);

void begin_meeting(struct meetings *meetings, struct party *party, const struct sync *sync);
void find_meeting_needs(struct meetings *meetings, struct party *party, struct needs *needs);

/* Returns the first of the lanes whose closing barrier this has ended, or NONE. */
uint32_t end_meetings(struct meetings *meetings, struct party *party);
void meetings_free(struct meetings *meetings);
