/* Time as a function of the cores, p: a constant, a term that falls and a term that grows, each
   optional and none negative. The simplest form that fits is chosen. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    MODEL_TERMS = 3,
    LEAST_POINTS_FOR_MODEL = 3
};

struct scaling_model {
    size_t term_count; /* 0 if there are too few points */
    struct model_term {
        double coefficient;
        const struct term_shape *shape;
    } terms[MODEL_TERMS];
    double error; /* the usual distance from the points, as a fraction of them */
};

struct scaling_model fit_scaling_model(const double *cores, const double *seconds, size_t count);

/* NAN without a model. */
double model_value(const struct scaling_model *model, double cores);

/* "1.2 + 480/p", or NULL without a model. The caller frees it. */
char *model_text(const struct scaling_model *model);
