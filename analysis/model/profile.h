/* One thread's figures: its call tree, the flat profile of that tree, and its events. */
#pragma once

#include "analysis/model/run.h"

/* Of a row or a path. */
enum figure_flag {
    EXCLUSIVE_ESTIMATED = 1,
    INCLUSIVE_ESTIMATED = 2,
    INCLUSIVE_PARTIAL =
        4,               /* the tree was full: inclusive values and child calls are lower bounds */
    CALLS_ESTIMATED = 8, /* of a path only: its routine's calls were shared among paths */
    FIRST_METRIC_FLAG = 256
};

/* In a run with several metrics, these say of a node or a row which exclusive amounts are the
   estimated ones. */
static inline uint32_t metric_flag(uint32_t metric)
{
    return (uint32_t)FIRST_METRIC_FLAG << (metric < 23 ? metric : 23);
}

/* The figure flags as they stand for one metric. */
static inline uint32_t flags_for_metric(uint32_t flags, uint32_t metric)
{
    return flags >= FIRST_METRIC_FLAG && !(flags & (metric_flag(metric) | INCLUSIVE_ESTIMATED))
               ? flags & ~(uint32_t)EXCLUSIVE_ESTIMATED
               : flags;
}

struct node {
    uint32_t region;
    uint32_t parent; /* always an earlier node; NONE for the root, which is node 0 */
    uint32_t caller; /* a region: the parent's, unless the node is recursive; NONE for the root */
    uint32_t flags;  /* enum node_flag */
    uint64_t calls;  /* 0 on a path that was only inherited, from a fork or a team's master */
    uint64_t untimed_calls;
    double asleep; /* the seconds of its exclusive time that were off the CPU, by sampling */
    uint64_t stated_child_calls; /* by a foreign profile, whose paths may leave callers out; or 0 */
};

struct row {
    uint32_t region;
    uint32_t flags; /* enum figure_flag */
    uint64_t calls, child_calls;
    double asleep; /* as for a node */
};

struct amount {
    double exclusive, inclusive;
};

struct event {
    uint32_t region;
    uint32_t context; /* a node, or NONE */
    uint64_t count;
    double min, max, sum;
    double squares; /* of the distances from the mean */
};

/* The part of an event that came from one call stack. */
struct stack_event {
    struct event event;
    uint32_t stack; /* a frame of the thread's call stacks; see sampling/samples.h */
};

/* What the probes did, apart from following paths. All the calls are among the untimed ones. */
struct probing {
    uint64_t muted_calls, counted_calls, inlined_calls, samples;
};

/* Starts zeroed, and is reused from thread to thread. */
struct profile {
    size_t metric_count;        /* the run's: amounts come in groups of this many */
    LIST_OF(struct node) nodes; /* empty if a foreign profile has no call paths */
    LIST_OF(struct amount) node_amounts;
    uint32_t current; /* the node that was running when the record was written, or NONE */
    LIST_OF(struct row) rows;
    LIST_OF(struct amount) row_amounts;
    LIST_OF(struct event) events;       /* as recorded, each in one context or in none */
    LIST_OF(struct event) event_totals; /* one for each name */
    LIST_OF(struct stack_event) stack_events;
    struct probing probing;
    LIST_OF(uint32_t) row_of_region;
};

/* A damaged thread loads as empty, and is noted in the run's `damage`. */
void profile_load(struct profile *profile, struct run *run, const struct thread *thread);
void profile_free(struct profile *profile);

/* Indexed by metric. */
static inline struct amount *node_amounts(const struct profile *profile, size_t node)
{
    return profile->node_amounts.items + node * profile->metric_count;
}

static inline struct amount *row_amounts(const struct profile *profile, const struct row *row)
{
    return profile->row_amounts.items + (size_t)(row - profile->rows.items) * profile->metric_count;
}

/* NULL if the thread never was in the region. */
const struct row *profile_find_row(const struct profile *profile, uint32_t region);

/* The enum figure_flag for a node's enum node_flag. */
static inline uint32_t figure_flags_of(uint32_t node_flags)
{
    return (node_flags & NODE_ESTIMATED ? EXCLUSIVE_ESTIMATED : 0U) |
           (node_flags & NODE_UNTIMED ? INCLUSIVE_ESTIMATED : 0U) |
           (node_flags & NODE_FOLDED ? INCLUSIVE_PARTIAL : 0U) |
           (node_flags & NODE_CALLS_ESTIMATED ? CALLS_ESTIMATED : 0U) |
           (node_flags & -(uint32_t)FIRST_METRIC_FLAG);
}

/* For each node, the calls that it made. The caller frees the array. */
uint64_t *count_child_calls(const struct profile *profile);

void event_add(struct event *total, const struct event *more);
double event_mean(const struct event *event);
double event_deviation(const struct event *event); /* of the population, as in TAU */

/* For readers. New nodes and rows have zero amounts; adding one may move the others. */
static inline void zero_amounts(struct amount *amounts, size_t count)
{
    amounts[0] = (struct amount){0};
    for (size_t m = 1; m < count; m++)
        amounts[m] = (struct amount){0};
}

static inline uint32_t profile_add_node(struct profile *profile, struct node node)
{
    size_t index = profile->nodes.count;
    RESERVE(profile->nodes, index + 1);
    RESERVE(profile->node_amounts, (index + 1) * profile->metric_count);
    profile->nodes.items[profile->nodes.count++] = node;
    zero_amounts(node_amounts(profile, index), profile->metric_count);
    return (uint32_t)index;
}

struct row *profile_row(struct profile *profile, uint32_t region);

/* A row that profile_find_row will not find. For those who keep many small profiles, since the
   table that finds rows is as long as the run's list of regions. */
struct row *profile_append_row(struct profile *profile, uint32_t region);

/* From the nodes' exclusive amounts, works out their inclusive ones and the rows. */
void profile_sum_tree(struct profile *profile);
void profile_sum_events(struct profile *profile);
