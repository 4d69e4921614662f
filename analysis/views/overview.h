/* The parts of the default report that TAU's does not have. */
#pragma once

#include "analysis/analyses/formula.h"
#include "analysis/analyses/survey.h"
#include "analysis/views/view.h"

/* What ran, what measuring it cost, and what went wrong. `totals` may be NULL. */
void print_header(const struct report *report, const struct totals *totals);

void print_crash(struct run *run);
void print_hot_spots(const struct report *report, const struct survey *survey);

/* Total, mean, min, max and imbalance, over processes and over threads, where there are several. */
void print_spreads(const struct report *report, const struct totals *totals);

/* Every metric side by side, then the formulas. */
void print_metrics(const struct report *report, const struct totals *totals,
                   const struct formula *formulas, size_t formula_count);
