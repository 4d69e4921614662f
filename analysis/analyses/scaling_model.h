/* Time as a function of the cores, p: a constant, a term that falls and a term that grows, each
   optional and none negative. The simplest form that fits is chosen. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    MODEL_TERMS = 11, /* a sum of models may have a term of every shape */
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

/* Adds a model's terms to a sum, which starts zeroed. Finishing drops the terms that never matter,
   and finds the sum's error against the measured times. */
void add_model(struct scaling_model *sum, const struct scaling_model *more);
void finish_sum_of_models(struct scaling_model *sum, const double *cores, const double *seconds,
                          size_t count);

/* NAN without a model. */
double model_value(const struct scaling_model *model, double cores);

/* "1.2 + 480/p", or NULL without a model. The caller frees it. */
char *model_text(const struct scaling_model *model);
