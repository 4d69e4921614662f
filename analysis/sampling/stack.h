/* One sampled stack as a list of routines. */
#pragma once

#include "analysis/model/profile.h"
#include "analysis/sampling/samples.h"
#include "analysis/support/registry.h"

struct call {
    uint32_t region;  /* NONE for the toolkit's own code and the kernel's */
    uint32_t routine; /* the probed routine that it is, or NONE */
    bool is_inlined;
    enum code_role role;
    const struct code_frame *frame; /* or NULL */
    const struct site *site;        /* or NULL */
};

/* Outermost first. Starts zeroed. */
typedef LIST_OF(struct call) call_list;

/* Changes each stack that stack_calls gives. */
struct stack_filter {
    void (*apply)(call_list *calls, const struct sampled_run *sampled);
};
DECLARE_REGISTRY(stack_filter);

/* The stack that ends at a frame, with inlined routines, and without the code that starts a thread.
   Returns the innermost site, or prof's own where the rest is its work; NULL if there is none. */
const struct site *stack_calls(call_list *calls, const struct sampled_run *sampled,
                               const struct thread_samples *samples,
                               const struct stack_frame *innermost);

/* How many calls lead up to the first library that the toolkit measures; 0 if that is unknown. */
size_t calls_before_library(const call_list *calls, const struct sampled_run *sampled);

static inline bool is_python(const struct call *call)
{
    return call->site && call->site->is_python;
}

/* How many calls lead up to, and include, the last in Python; 0 if there is none. */
size_t calls_up_to_python(const call_list *calls);

/* How many calls lead up to, and include, the one by which the stack last entered the C library. */
size_t calls_up_to_c_library(const call_list *calls);

/* Is it in a language's own libraries and headers, in an allocator or in the toolkit? */
bool is_of_language(const struct call *call);

/* How many calls come before those of that kind with which the stack ends. */
size_t calls_before_language(const call_list *calls);
