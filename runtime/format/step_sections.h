/* The section of the time-step loop; see doc/format/steps.md. */
#pragma once

#define SECTION_STEPS "steps"

enum {
    STEP_BINS = 128,
    SLOWEST_STEPS = 10,
    LEAST_STEPS = 5,       /* of a loop that counts as the time-step loop */
    SHORTEST_STEP = 5,     /* microseconds; a watched call costs about a hundredth of that */
    SPIKE_FACTOR = 2,      /* a spike takes over this many times as long as the steps around it */
    WHOLE_STRETCH = 10000, /* a node's time is stored in these parts of a stretch's */
};
