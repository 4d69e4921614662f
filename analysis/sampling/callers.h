/* Puts the routines whose calls have no path back among their callers and callees.

   The probes' path to a sample leaves those routines out, and the sampled stack has them. The two
   together give the true path. On it each node of the runtime's has a place: itself, or a copy
   below the routines that were left out. Its calls are shared among its places as its samples were.
 */
#pragma once

#include "analysis/sampling/paths.h"
#include "analysis/sampling/untimed.h"

struct place {
    uint32_t origin, node;
    double share; /* of the origin's calls, once the places are settled */
};

struct callers {
    struct paths *paths;
    const struct untimed *untimed;
    size_t origin_count; /* the runtime's nodes */
    LIST_OF(struct place) places;
    struct index place_by_key;
    size_t *first_place;    /* once they are settled: by origin, and one more for the end */
    LIST_OF(double) sights; /* by node: the sampled time within a routine's innermost call */
    LIST_OF(uint32_t) probes, pending, visited;
};

struct true_path {
    uint32_t node;
    size_t calls_taken; /* how many of the stack's calls lead to routines on the path */
};

/* Begins a path, and follows it to a sample that stands for `seconds`. */
struct true_path follow_sample(struct callers *callers, uint32_t probe, const call_list *calls,
                               double seconds);

/* After the last sample. Every node of the runtime's then has at least one place. */
void settle_places(struct callers *callers);

/* After that. Moves calls to the nodes' places, and gives paths to the calls that have none. */
void share_calls(struct callers *callers);

void callers_free(struct callers *callers);
