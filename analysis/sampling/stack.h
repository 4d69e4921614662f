/* One sampled stack as a list of routines, and how it lines up with the probes' path. */
#pragma once

#include "analysis/model/profile.h"
#include "analysis/sampling/samples.h"

struct call {
    uint32_t region; /* NONE for the toolkit's own code and the kernel's */
    enum code_role role;
    const struct code_frame *frame; /* or NULL */
};

/* Outermost first. Starts zeroed. */
typedef LIST_OF(struct call) call_list;

/* The stack that ends at a frame, with inlined routines, and without the code that starts a thread.
   Returns the innermost site, or prof's own where the rest is its work; NULL if there is none. */
const struct site *stack_calls(call_list *calls, const struct sampled_run *sampled,
                               const struct thread_samples *samples,
                               const struct stack_frame *innermost);

/* Where the calls begin that were made from within the probe's node. */
size_t calls_within_probe(const call_list *calls, const struct run *run,
                          const struct profile *profile, uint32_t probe);

/* How many calls lead up to the first library that the toolkit measures; 0 if that is unknown. */
size_t calls_before_library(const call_list *calls, const struct sampled_run *sampled);

/* How many calls lead up to, and include, the one by which the stack last entered the C library. */
size_t calls_up_to_c_library(const call_list *calls);

/* Do a probed routine and a sampled one stand for the same source? If so, their keys are equal. */
bool is_same_routine(const struct region *probed, const struct region *sampled);
uint64_t routine_key(const struct region *routine);
