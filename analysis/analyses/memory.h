/* How much memory a run used, where it was allocated, and what leaked. */
#pragma once

#include "analysis/memory/arrays.h"
#include "analysis/model/selection.h"

/* Bytes are those that the program asked for. */
struct heap_figures {
    uint64_t allocations, frees, leaked_blocks;
    double allocated, freed, leaked;
    double largest;      /* block */
    double held_at_peak; /* when its process's heap was at its high-water mark */
};

/* A call path, with sums over threads and processes. Frees are those made on the path; leaks and
   what was held belong to the path that allocated them. */
struct heap_path {
    uint32_t node;   /* of the merged profile */
    uint32_t region; /* the last on the path */
    struct heap_figures figures;
};

/* Over the processes; NAN if this kind of profile does not record it. */
struct memory_peak {
    double max, mean;
    const struct process *holder; /* of the maximum; NULL if nothing is known */
};

struct memory_use {
    struct memory_peak resident; /* known in every run */
    bool tracks_heap;            /* the rest is zero without it */
    bool tracks_leaks;           /* and some process reached its end, where they are found */
    struct memory_peak high_water;
    struct heap_figures total;
    double process_count;
    LIST_OF(struct heap_path) paths; /* from the most bytes allocated down */
    struct arrays arrays;
};

/* For a shared pass. The threads' merged profile is needed only if `tracks_heap` is set. */
struct memory_use memory_use_begin(const struct run *run, const thread_list *threads);
void memory_use_add(struct memory_use *use, const struct run *run, const struct thread *thread,
                    const struct profile *profile);
void memory_use_finish(struct memory_use *use, const struct run *run, const struct profile *merged);
void memory_use_free(struct memory_use *use);
