/* The routines that the page has rows for. */
#pragma once

#include "analysis/model/profile.h"

/* How many routines a profile has in the page at most, and as many call paths, and pairs of caller
   and callee. Each has figures in every metric, so they are fewer with more metrics. */
static inline size_t most_profile_rows(size_t metric_count)
{
    return metric_count < 2 ? 20000 : 2 * (18000 / metric_count);
}

struct routine_choice {
    LIST_OF(const struct row *) kept, left_out;
};

/* Half of the rows go by exclusive amounts and the rest by inclusive ones, each in the metric where
   its share is largest. Both lists are in the profile's order. */
struct routine_choice choose_routines(const struct profile *profile);
void routine_choice_free(struct routine_choice *choice);

/* The figures that one profile adds to the page. */
size_t profile_figure_count(const struct profile *profile);
