/* Runs with chosen figures, written as TAU's text, for testing analyses exactly. */
#pragma once

struct planted_timer {
    const char *name; /* one that starts with MPI_ is MPI's; the others are on a line of model.c */
    double seconds;
};

/* The root calls each timer once. The list ends with a null name. */
void write_tau_rank(const char *directory, int rank, const struct planted_timer *timers);

#define WRITE_RANK(directory, rank, ...) \
    write_tau_rank(directory, rank, (const struct planted_timer[]){__VA_ARGS__, {0, 0}})
