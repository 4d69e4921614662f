/* What the run of a --prof-dependences build recorded, summed over its threads. */
#pragma once

#include "analysis/model/run.h"
#include "runtime/format/dependences.h"

struct code_line {
    const char *file; /* as the compiler was given it */
    uint32_t line;
};

struct variable_use {
    enum use_kind kind;
    enum operation operation;
    const char *name;            /* of a variable or a routine; "" if it is not known */
    uint64_t distance, farthest; /* in trips; 0 if not known */
    struct code_line from, to;   /* the earlier access and the later one */
};

struct array_use {
    const char *name;
    double bytes_used, bytes_touched;
};

struct watched_loop {
    const char *file;
    uint32_t line, last_line, depth, shape_line;
    enum loop_shape shape;
    double entries, watched_entries, compared_entries;
    double trips, whole_trips, cut_trips, accesses; /* of the watched entries */
    double line_sampling;                           /* one cache line in so many, at the least */
    bool is_incomplete;                             /* it has more uses than there was room for */
    LIST_OF(struct variable_use) uses;
    LIST_OF(struct array_use) arrays; /* the most touched first */
};

struct shared_write {
    struct code_line place;
    const char *target; /* "" if the source does not show it */
    double writes, contested;
};

/* The texts belong to the run. */
struct watched_run {
    struct run *run;
    LIST_OF(struct watched_loop) loops;
    struct index by_place;
    LIST_OF(struct shared_write) false_sharing; /* the most contested first */
};

bool is_watched_run(const struct run *run);

/* `run` may be NULL. */
struct watched_run watched_run_of(struct run *run);
void watched_run_free(struct watched_run *watched);

/* `depth` counts the loops around it that start on its line. NULL if it was never entered. */
const struct watched_loop *watched_loop_at(const struct watched_run *watched, const char *file,
                                           uint32_t line, uint32_t depth);
