/* The time steps of some threads: their trend, the slowest of them, and what changed. */
#pragma once

#include "analysis/model/selection.h"
#include "analysis/steps/routines.h"

/* Over the ranks, `longest` is the most and the other figures are means. */
struct step_span {
    uint64_t first, last;
    struct step_bin bin;
    double usual; /* a step that is no spike */
};

/* Some steps' routines on one thread, beside those of other steps. */
struct step_comparison {
    const struct thread *thread;
    struct step_routines routines; /* none if they were not recorded */
    double usual_seen;             /* see `seen` there */
    /* Of the first routine. */
    char *path;
    uint32_t users_routine;
};

/* On the rank that worked longest in it, for which the others then wait. */
struct slow_step {
    uint64_t number;
    double seconds, usual;
    bool is_spike;
    struct step_comparison comparison;
};

struct steps {
    size_t process_count;   /* that have the loop; with 0 nothing else is set */
    uint32_t owner, marker; /* the loop or its routine, and the call that begins each step */
    uint64_t count;
    bool reads_input; /* in each step, so the steps are parts of the input, which may well differ */
    double measured, seconds; /* the steps whose times are known, and their sum */
    double usual;
    double spikes, spike_excess; /* their number, and their time beyond usual steps */
    double early, late;          /* a usual step in the first and in the last quarter, or NAN */
    double least_growth;         /* of a usual step, from one quarter to the next, or NAN */
    LIST_OF(struct step_span) trend;
    LIST_OF(struct slow_step) slowest; /* from the slowest down */
    struct step_comparison drift;      /* late steps beside early ones, where they grew most */
};

/* Where the threads have different loops, it is the one with the most time. */
struct steps steps_of(struct run *run, const thread_list *threads);
void steps_free(struct steps *steps);
