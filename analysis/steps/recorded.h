/* One process's record of its time-step loop, as doc/format/steps.md describes it. */
#pragma once

#include "analysis/model/run.h"
#include "runtime/format/step_sections.h"

/* Some consecutive steps. */
struct stretch {
    uint64_t first, count; /* no steps if the runtime could not afford to record it */
    double seconds, waiting;
    struct cursor content; /* its nodes, and then its samples */
};

/* Steps over a stretch's nodes, or its samples. */
void skip_pairs(struct cursor *in);

struct step_bin {
    double count, spikes;
    double seconds, spike_seconds, longest;
};

void add_step_bin(struct step_bin *sum, const struct step_bin *bin);

/* The mean of its steps that are no spikes. */
static inline double ordinary_step(const struct step_bin *bin)
{
    return (bin->seconds - bin->spike_seconds) / (bin->count - bin->spikes);
}

struct recorded_step {
    uint64_t number;
    double seconds;
    struct stretch stretch; /* it ends with the step */
};

/* Starts zeroed, and is reused from process to process. */
struct recorded_steps {
    uint32_t owner, marker; /* regions */
    uint64_t count;
    uint64_t bin_width;
    bool reads_input; /* in each step */
    LIST_OF(struct step_bin) bins;
    LIST_OF(struct recorded_step) slowest;
    LIST_OF(struct stretch) periods;
};

/* False if the thread has none, or they are damaged. */
bool recorded_steps_load(struct recorded_steps *steps, const struct thread *thread);
void recorded_steps_free(struct recorded_steps *steps);

/* Is the region the loop over the time steps, or the routine that holds that loop where the loop
   has no probe? */
bool is_time_step_loop(const struct run *run, uint32_t region);
