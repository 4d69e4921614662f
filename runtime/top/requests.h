/* prof top asks for a snapshot by leaving a file in the run. The watcher looks for that twice a
   second, which is all that it costs while nobody asks. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/* Starts zeroed. Processes that share one take turns, so that only one of them looks each time. */
struct top_turns {
    _Atomic int64_t next_look; /* by CLOCK_MONOTONIC */
    _Atomic uint64_t answered; /* the latest request */
};

/* Among `lookers` in the whole job. `answer` then saves the records of all who share the turns. */
void profrt_share_top_turns(struct top_turns *turns, unsigned lookers, void (*answer)(void));
void profrt_keep_own_top_turns(void);
