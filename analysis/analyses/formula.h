/* Derived metrics: arithmetic on a run's metrics and on `calls`, such as PAPI_TOT_INS/PAPI_TOT_CYC.
 */
#pragma once

#include "analysis/model/run.h"

struct formula {
    const char *name;
    LIST_OF(struct step {
        char operation; /* + - * /, or 'n' for a number, 'm' for a metric and 'c' for the calls */
        double number;
        uint32_t metric;
    })
    steps; /* in postfix order */
};

/* Parses "[NAME=]EXPRESSION". Returns NULL, or what is wrong. */
char *formula_parse(struct formula *formula, const struct run *run, const char *text);

/* `metrics` is indexed as the run's are. NaN where a divisor is 0. */
double formula_value(const struct formula *formula, const double *metrics, double calls);
