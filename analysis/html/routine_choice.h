/* The routines that the page has rows for. */
#pragma once

#include "analysis/model/profile.h"

enum {
    MOST_ROUTINE_ROWS = 20000
};

struct routine_choice {
    LIST_OF(const struct row *) kept, left_out;
};

/* Half of the rows go by exclusive amounts and the rest by inclusive ones, each in the metric where
   its share is largest. Both lists are in the profile's order. */
struct routine_choice choose_routines(const struct profile *profile);
void routine_choice_free(struct routine_choice *choice);
