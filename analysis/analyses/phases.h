/* A flat profile under each phase, and how a repeated phase moves over its iterations. */
#pragma once

#include "analysis/model/profile.h"
#include "analysis/model/selection.h"

/* One instance of a dynamic phase: an iteration or, late in a long run, a range of them. */
struct iteration {
    uint64_t first, last;
    uint64_t calls;
    double inclusive;
};

typedef LIST_OF(struct iteration) iteration_list;

/* Amounts are of the chosen metric, and sums over the threads. */
struct phase {
    char *name;      /* the instances of a dynamic phase are one phase, named without the number */
    uint32_t parent; /* an earlier phase; NONE for phase 0, the default phase "main" */
    uint32_t depth;
    uint64_t calls;
    double inclusive, own;     /* with and without the phases nested in it */
    struct profile flat;       /* rows only: what ran with this as the nearest phase */
    iteration_list iterations; /* in order; empty for a static phase */
};

struct phases {
    /* Each is followed by those nested in it, in order of first use. A run that has no phases has
       only "main"; one that has no call paths has none. */
    LIST_OF(struct phase) list;
};

/* With `keeps_instances`, every instance is a phase of its own, and none has iterations. */
struct phases phases_of(struct run *run, const thread_list *threads, size_t metric,
                        bool keeps_instances);
void phases_free(struct phases *phases);

/* The amount per call in the last quarter of the iterations over that in the first quarter: 1 for
   a steady phase. 0 if there are too few to tell. */
double phase_drift(const struct phase *phase);

/* The iterations, with neighbours joined into at most `most` spans of like width. The caller frees
 `items`. */
iteration_list phase_spans(const struct phase *phase, size_t most);

/* From now on, a native run's threads load with one region, "step[*]", for all of a dynamic phase.
 */
void join_phase_instances(struct run *run);

/* As phases_of, from threads that are merged already. */
struct phases phases_in(struct run *run, const struct profile *tree, size_t metric,
                        bool keeps_instances);
