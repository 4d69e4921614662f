/* The record of one loop's steps. A step lasts from one call of a node, the marker, to the next.
   Its size does not depend on the number of steps. */
#pragma once

#include "runtime/format/step_sections.h"
#include "runtime/record/history.h"
#include "runtime/record/record.h"
#include "runtime/record/tree.h"
#include "runtime/steps/input.h"

enum {
    STRETCH_NODES = 24,
    STRETCH_SAMPLES = 24,
    KEPT_PERIODS = 4,
    NEIGHBOURS = 3, /* on each side of a step, by which it is judged */
    RECENT_STEPS = 8,
};

/* Where the time of some consecutive steps went. */
struct stretch {
    uint64_t first, count; /* 0 steps if that is unknown */
    int64_t ticks, waiting;
    uint32_t node_count, sample_count;
    struct node_time {
        uint32_t node;
        int64_t ticks;
    } nodes[STRETCH_NODES]; /* the largest first */
    struct past_sample samples[STRETCH_SAMPLES];
};

struct step {
    uint64_t number; /* of the marker's call that began it */
    int64_t ticks;
};

/* The start of a step. */
struct moment {
    uint64_t step; /* 0 for none */
    int64_t ticks, paused_ticks;
};

/* Stretches are measured from the last step that could afford it, and from the start of a period.
 */
enum baseline_use {
    FOR_STEPS,
    FOR_PERIODS,
    BASELINE_USES
};

/* What the owner and the nodes after it had taken. */
struct baselines {
    size_t capacity;
    int64_t ticks[][BASELINE_USES];
};

struct step_series {
    struct prof_node *marker;
    const struct prof_node *owner; /* in whose calls the loop runs */
    uint64_t owner_calls;
    struct moment start, latest, baseline_moments[BASELINE_USES];
    size_t baseline_count;
    int64_t spent; /* nanoseconds, on reading the tree */

    struct input_read input; /* when the marker's calls last doubled */
    bool reads_input;        /* in the steps before that */

    uint64_t measured;
    int64_t ticks;
    struct step recent[RECENT_STEPS];
    unsigned bin_shift;
    size_t slow_count, least_slow, period_count;
    struct step_bin {
        uint64_t count, spikes;
        int64_t ticks, spike_ticks, longest;
    } bins[STEP_BINS];
    struct slow_step {
        struct step step;
        struct stretch stretch; /* it ends with the step */
    } slowest[SLOWEST_STEPS];
    struct stretch periods[KEPT_PERIODS + 1]; /* the latest, each about twice the one before */

    struct baselines *baselines; /* kept for the next series in this place */
};

/* The marker's latest call, or with `first_ticks` the one before, begins the first step. */
void profrt_series_begin(struct step_series *series, struct prof_node *marker,
                         const struct prof_node *owner, int64_t first_ticks);

/* At a call of the marker. Reading the tree may take `allowance` nanoseconds over the series' life.
 */
void profrt_series_next_step(struct step_series *series, int64_t allowance);

/* For a copy, before it is written. If `is_in_loop` is given, by the nodes' indexes, the loop has
   ended, and the time of those nodes makes up its last step. */
void profrt_series_complete(struct step_series *copy, const bool *is_in_loop, size_t node_count);
