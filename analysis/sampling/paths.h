/* Adds call paths to a thread's tree: those that samples saw, and the probes did not follow. */
#pragma once

#include "analysis/sampling/stack.h"

struct paths {
    const struct run *run;
    const struct sampled_run *sampled;
    struct profile *profile;
    struct index child_by_key;
    /* For each region, the number of the last path that held it. */
    uint32_t *last_path_of_region, path;
};

struct paths paths_new(const struct run *run, struct profile *profile);
void paths_free(struct paths *paths);

/* Recursion folds as it does in the runtime's tree, so each path must be begun and then followed
   from the root. */
void begin_path(struct paths *paths);
uint32_t descend(struct paths *paths, uint32_t parent, uint32_t region, uint32_t flags);

/* Follows the path to a node that is there already. */
void pass_through(struct paths *paths, uint32_t node);

void move_amount(struct paths *paths, uint32_t from, uint32_t to, uint32_t metric, double amount);

static inline enum region_kind kind_of(const struct paths *paths, uint32_t node)
{
    return paths->run->regions.items[paths->profile->nodes.items[node].region].kind;
}

/* A library runs the program's own code in it. */
static inline bool is_parallel_work(enum region_kind kind)
{
    return kind == KIND_OPENMP || kind == KIND_KOKKOS || kind == KIND_OPENACC;
}

/* MPI, I/O, OpenMP and the like: the runtime measures it, and the program's routines call it. */
static inline bool is_of_library(enum region_kind kind)
{
    return kind_activity(kind) != ACTIVITY_COMPUTE || is_parallel_work(kind) ||
           kind == KIND_GPU_API;
}

/* What a node that only samples have found is marked with. */
#define NODE_SAMPLED (NODE_ESTIMATED | NODE_UNTIMED)
