/* The little statistics that comparing runs needs. */
#pragma once

#include <stddef.h>

struct sample {
    size_t count;
    double mean, deviation; /* of a sample; NAN for one value */
    double min, max;
};

/* The values are `stride` apart. */
struct sample sample_of(const double *values, size_t count, size_t stride);

/* The chance of means this far apart by noise alone: Welch's two-sided test. A single value is
   taken to be as noisy as the other sample. NAN if both are single. */
double chance_of_difference(struct sample a, struct sample b);

/* The largest chance that still counts, so that `rate` of those that count are expected to be
   false (Benjamini and Hochberg). Sorts the chances. Negative if none counts. */
double discovery_limit(double *chances, size_t count, double rate);

/* Pearson's. NAN for fewer than three pairs, or if either is constant. */
double correlation(const double *x, const double *y, size_t count);

/* Sorts the values, of which there must be one or more. */
double median(double *values, size_t count);
