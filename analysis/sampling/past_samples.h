/* The samples that a record kept from one stretch of time, and the call path of each. */
#pragma once

#include "analysis/sampling/stack.h"

struct past_sample {
    uint32_t frame; /* of the thread's samples */
    double seconds;
    bool lacks_processor;
};

typedef LIST_OF(struct past_sample) past_sample_list; /* the newest first */

/* Replaces what the list holds. */
void read_past_samples(struct cursor *in, past_sample_list *samples);

/* A thread's call paths and stacks. Starts zeroed, and is reused from thread to thread. */
struct thread_paths {
    struct run *run;
    struct profile profile;
    struct thread_samples samples;
};

void thread_paths_load(struct thread_paths *paths, struct run *run, const struct thread *thread);
void thread_paths_free(struct thread_paths *paths);

/* NULL for a sample that came after its thread was written. */
const struct stack_frame *frame_of(const struct thread_paths *paths,
                                   const struct past_sample *sample);

struct path_step {
    uint32_t region; /* NONE for code that has no row in the profile */
    const char *name;
    const char *file; /* of the line that it had reached; "" if that is unknown */
    uint32_t line;
};

typedef LIST_OF(struct path_step) call_path; /* outermost first, without the root */

/* The path to a node, with the lines and the further routines that a sample there shows. `frame`
   may be NULL. Returns the region whose exclusive time it is. */
uint32_t trace_call_path(call_path *path, const struct thread_paths *paths, uint32_t node,
                         const struct stack_frame *frame);
