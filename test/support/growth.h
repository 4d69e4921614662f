/* For benchmarks of how a cost grows from a usual size to ten times that. Ten is linear, and a
   hundred quadratic. AXES=TEXT measures only the axes whose title holds the text. */
#pragma once

#include "test/support/bench.h"

/* Below this, the start of a process hides the growth. */
#define LEAST_SECONDS 0.01
#define MOST_GROWTH 20

/* The best of `tries` runs at a size. */
typedef struct outcome cost_function(const void *subject, int size, int tries);

/* Prints a row, and notes it. What a size of 0 costs is left out. */
void measure_growth(const char *title, int usual, cost_function *cost_of, const void *subject);

/* For a benchmark that measures in a way of its own. `seconds` and `bytes` are of the larger size.
 */
void note_growth(const char *title, double time_growth, double memory_growth, double seconds,
                 double bytes);

/* The worst of all that was noted. */
void report_growth(void);
