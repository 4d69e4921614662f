/* Tells one of a thread's own stacks from another at a fraction of the cost of walking it.

   A trail is the stack of the last call. Only the frames that are new since then are unwound. Where
   the walk meets the trail, the rest is checked by one comparison for each frame: that its return
   address is still where it was. */
#pragma once

#include "runtime/sampling/unwind.h"

struct trail_step {
    uintptr_t counter, stack, routine;
    uintptr_t anchor; /* the other register that its frame is found by, if any */
    uint64_t hash;    /* of the stack out from here, with its recursion folded */
    uint8_t anchor_number;
    bool repeats;
};

/* Where a step's return address lies, and what that word held. */
struct trail_check {
    const uintptr_t *slot;
    uintptr_t word;
};

/* Starts zeroed. The outermost frame comes first, and new ones are gathered at the far end. */
struct trail {
    size_t depth;
    uint64_t seed, key;
    struct trail_check checks[2 * MOST_FRAMES];
    struct trail_step steps[2 * MOST_FRAMES];
    uint16_t step_by_hash[2 * MOST_FRAMES];
};

/* Stacks that get the same key, which is never 0, have the same node in a stack_tree. */
uint64_t trail_follow(struct trail *trail, struct unwinder *unwinder,
                      const struct call_origin *origin);

/* With a new seed, no key from before comes again. */
void trail_restart(struct trail *trail, uint64_t seed);
