/* Picks the time-step loop among the series; doc/steps.md gives the rule. Async-signal-safe. */
#pragma once

#include "runtime/steps/series.h"

/* The owner's subtree, by the nodes' indexes. */
struct loop_body {
    size_t node_count;
    bool *is_in_loop; /* the node is, or lies below, a callee of the owner that is called again */
    struct callee {
        uint32_t top;  /* that callee; 0 outside the subtree */
        int64_t ticks; /* of a callee, with all below it */
    } * nodes;
};

/* NULL if the thread has no such loop. Either way, free the body. A marker that the user has named
   need not prove itself. */
const struct step_series *profrt_choose_series(const struct prof_thread *thread, bool is_named,
                                               struct loop_body *body);
void profrt_free_loop_body(struct loop_body *body);
