/* A change to the program or the machine, as what it does to the lengths of work and of calls. */
#pragma once

#include "analysis/waits/sampled.h"

/* A routine with all that it calls, apart from MPI unless the routine is MPI's. */
struct selection {
    bool *is_within;     /* by path */
    hidden_list *hidden; /* by lane */
};

struct speedup {
    struct selection routine;
    double factor;
};

/* A lane's calls at one place. */
struct turn {
    uint32_t lane, place;
    double calls, with_work; /* the second are those that follow some of the routine's */
    bool is_filled;          /* all get a part */
};

/* A routine whose work is shared out evenly, at each step. */
struct balancing {
    struct selection routine;
    double *means;    /* by 1 + the place of the call that follows the work, or 0 */
    double *of_lanes; /* what brings each lane's total to the mean of all */
    LIST_OF(struct turn) turns;
    struct index turn_index; /* by lane and place */
};

/* Begin with change_of, which changes nothing. */
struct change {
    struct lanes *lanes;
    double *factors; /* by path, for its time outside waits */
    LIST_OF(struct speedup) speedups;
    LIST_OF(struct balancing) balancings;
    bool rests_on_samples;
};

struct change change_of(struct lanes *lanes);
void change_free(struct change *change);

/* These need add_sampled_paths before change_of, and return false if no thread was in such a
   routine. Balancing comes last. */
bool make_faster(struct change *change, const char *name, double factor);
bool make_balanced(struct change *change, const char *name);

/* Transfers take no time. */
void make_network_ideal(struct change *change);

/* How much sooner the work before a call is done. */
int64_t saved_work(const struct change *change, uint32_t lane, const struct lane_call *call);

/* What becomes of the part of a call that was not waiting. */
static inline int64_t changed_call(const struct change *change, const struct lane_call *call,
                                   int64_t nanoseconds)
{
    return (int64_t)((double)nanoseconds * change->factors[call->path]);
}
