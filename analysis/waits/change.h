/* A change to the program or the machine, as what it does to the lengths of work and of calls. */
#pragma once

#include "analysis/waits/lanes.h"

/* A routine whose work is shared out evenly, at each step. */
struct balancing {
    bool *is_within;  /* by path */
    double *means;    /* by 1 + the place of the call that follows the work, or 0 */
    double *of_lanes; /* what brings each lane's total to the mean of all */
};

/* Begin with change_of, which changes nothing. */
struct change {
    const struct lanes *lanes;
    double *factors; /* by path, for its time outside waits */
    bool changes_work;
    LIST_OF(struct balancing) balancings;
};

struct change change_of(const struct lanes *lanes);
void change_free(struct change *change);

/* These apply to the routine with all that it calls, apart from MPI unless the name is MPI's. They
   return false if the lanes have no such name. Balancing comes last. */
bool make_faster(struct change *change, const char *name, double factor);
bool make_balanced(struct change *change, const char *name);

/* Transfers take no time. */
void make_network_ideal(struct change *change);

int64_t find_saved_work(const struct change *change, uint32_t lane, const struct lane_call *call);

/* How much sooner the work before a call is done. */
static inline int64_t saved_work(const struct change *change, uint32_t lane,
                                 const struct lane_call *call)
{
    return change->changes_work ? find_saved_work(change, lane, call) : 0;
}

/* What becomes of the part of a call that was not waiting. */
static inline int64_t changed_call(const struct change *change, const struct lane_call *call,
                                   int64_t nanoseconds)
{
    return (int64_t)((double)nanoseconds * change->factors[call->path]);
}
