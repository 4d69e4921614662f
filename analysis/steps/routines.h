/* Where the time of some steps went. */
#pragma once

#include "analysis/sampling/past_samples.h"
#include "analysis/steps/recorded.h"

struct step_routine {
    uint32_t region;
    double seconds; /* exclusive */
    double usual;   /* in the steps that these are compared with */
    bool is_estimate;
    /* Its heaviest path: a node of the thread's, and perhaps a sample there. */
    uint32_t node;
    const struct stack_frame *frame;
    double heaviest;
};

/* Starts zeroed. */
struct step_routines {
    LIST_OF(struct step_routine) list;
    double steps;
    /* Set it to keep the times of nodes whole, where there are too few samples to divide them. */
    bool is_by_node;
    /* By the samples, outside MPI and waits, those for a processor included. So this tells
       real work from a busy machine. */
    double seen;
};

bool has_few_samples(const struct stretch *stretch);

/* Adds a stretch of the thread's, or with a negative factor takes it away. */
void add_stretch(struct step_routines *routines, const struct thread_paths *paths,
                 const struct stretch *stretch, double factor);

/* Makes both a mean for one step, and sets `usual` from the second. The routines that exceed that
   the most come first. */
void compare_routines(struct step_routines *routines, struct step_routines *usual);

/* The end of its path, such as "... => step => solve => sweep => kernel". The caller frees it. */
char *routine_path(const struct thread_paths *paths, const struct step_routine *routine);

/* The user's routine that it is, or lies in; NONE if there is none. */
uint32_t users_routine(const struct thread_paths *paths, const struct step_routine *routine);
