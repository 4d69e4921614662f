/* What the runtime says of a thread's calls that were not timed. */
#pragma once

#include "analysis/model/profile.h"

/* The calls of a routine that were counted with no path. */
struct pathless {
    uint32_t region;
    uint64_t calls;
    bool is_seen_called; /* a sample found it in a frame of its own, not inlined */

    /* Of its nodes in the runtime's tree. */
    uint64_t calls_with_paths;
    bool is_recursive;
};

struct untimed {
    LIST_OF(struct pathless) routines;
    struct index routine_by_region;
    /* For each node, the time that it would have had were all its calls like the timed ones; 0 for
       one that was always timed. NULL if the runtime has shared time out itself, as version 1 did.
     */
    double *guesses;
};

struct untimed untimed_load(const struct run *run, const struct thread *thread,
                            const struct profile *profile);
void untimed_free(struct untimed *untimed);

/* NULL if all of the region's calls have paths. */
struct pathless *pathless_of(const struct untimed *untimed, uint32_t region);
