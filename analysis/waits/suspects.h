/* Which routine below a timed path made a lane late, by the samples that its calls carry.

   At each wait, the late lane's samples count for their routines and the waiting lane's against.
   One wait says little, but over many the noise cancels and the delay remains, even if it moves
   from lane to lane. */
#pragma once

#include "analysis/waits/blame.h"

/* Nanoseconds of waiting. */
struct suspicion {
    double amount, variance;
};

/* Starts zeroed. */
struct suspects {
    LIST_OF(struct suspect {
        struct suspicion sampled; /* with all that it calls */
        double timed;             /* the blame that it took as a timed path */
    })
    by_path;
    LIST_OF(struct suspicion) on_lanes;
    struct index by_lane_and_path;
    int64_t last_ready;
    unsigned repeats; /* earlier waits that ended then too, and so saw the same samples */
};

/* For a wait that ended at `ready`, and stands for so many nanoseconds. */
void add_suspects(struct suspects *suspects, const struct lanes *lanes, const struct blame *blame,
                  int64_t ready, double nanoseconds);

struct handover {
    uint32_t path;
    double part;
};

typedef LIST_OF(struct handover) handover_list;

/* Replaces the list by the parts of a lane's blame on a path that belong to its callees. */
void find_handovers(handover_list *list, const struct suspects *suspects, const struct lanes *lanes,
                    uint32_t lane, uint32_t path, bool is_timed);

void suspects_free(struct suspects *suspects);
