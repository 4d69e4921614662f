/* Many threads as one: a profile whose tree is the union of their call paths, with sums. */
#pragma once

#include "analysis/model/pass.h"

/* Its events keep their contexts, and its rows are sums too. The threads' roots become node 0,
   which is named "(all threads)" if their names differ. */
struct profile merge_threads(struct run *run, const thread_list *threads);

/* The steps of that, for a shared pass. Start with only `run` set. */
struct merging {
    struct run *run;
    struct profile sum;
    struct index paths, events;
    LIST_OF(uint32_t) places; /* of the thread's nodes, in the sum */
    bool roots_differ;
};

void merging_add(void *state, const struct thread *thread, const struct profile *profile);
struct profile merging_finish(struct merging *merging);
