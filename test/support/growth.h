/* For benchmarks of how a cost grows from a usual size to ten times that. Ten is linear, and a
   hundred quadratic. AXES=TEXT measures only the axes whose title holds the text. */
#pragma once

#include "test/support/bench.h"

#define MOST_GROWTH 20

struct growth {
    const char *title;
    int size; /* the larger, at which the next two are taken */
    double seconds, bytes;
    double of_time, of_memory;
};

bool is_wanted(const char *title);
void print_growth(struct growth growth);
void note_growth(struct growth growth);

/* The best of `tries` runs at a size. */
typedef struct outcome cost_function(const void *subject, int size, int tries);

/* If it is wanted, measures, prints and notes it. The time of a size of 0 is left out. */
void measure_growth(const char *title, int usual, cost_function *cost_of, const void *subject);

/* The worst of all that was noted. */
void report_growth(void);
