/* Any analysis's result as text. */
#pragma once

#include "analysis/analyses/survey.h"
#include "analysis/tables/table.h"

struct text_style {
    size_t row_limit; /* of each table; with SIZE_MAX, names and paths are whole too */
    bool shows_locations;
};

void print_result(const struct result *result, const struct survey *survey,
                  struct text_style style);

/* One on each line: the label, the value and the detail. */
void print_named_figures(FILE *out, const struct result *result);
