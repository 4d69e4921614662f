#include "analysis/analyses/scaling_model.h"

#include <math.h>
#include <stdio.h>

#include "analysis/support/memory.h"

/* Timings are no better than this, so a closer fit is no reason for another term. */
#define TIMING_NOISE 0.015
/* What a model's error is multiplied by for each term, and for a shape that is seldom seen. */
#define COST_OF_TERM 2.0
#define COST_OF_RARITY 1.5

struct term_shape {
    double power;
    bool has_logarithm, is_rare;
    const char *text;
};

static const struct term_shape constant = {0, false, false, ""};
static const struct term_shape falling[] = {{-1, false, false, "/p"},
                                            {-2.0 / 3, false, true, "/p^(2/3)"},
                                            {-0.5, false, true, "/sqrt(p)"},
                                            {-1.0 / 3, false, true, "/p^(1/3)"},
                                            {-1.5, false, true, "/p^(3/2)"}};
static const struct term_shape growing[] = {{0, true, false, "*log2(p)"},
                                            {1, false, false, "*p"},
                                            {0.5, false, true, "*sqrt(p)"},
                                            {1, true, true, "*p*log2(p)"},
                                            {2, false, true, "*p^2"}};

static double shape_value(const struct term_shape *shape, double cores)
{
    return pow(cores, shape->power) * (shape->has_logarithm ? log2(cores) : 1);
}

double model_value(const struct scaling_model *model, double cores)
{
    double value = model->term_count ? 0 : NAN;
    for (size_t t = 0; t < model->term_count; t++)
        value += model->terms[t].coefficient * shape_value(model->terms[t].shape, cores);
    return value;
}

struct points {
    const double *cores, *seconds;
    size_t count;
    double floor; /* keeps a time near zero from outweighing the others */
};

/* Least squares of the relative errors. False if a coefficient would not be positive. */
static bool solve(struct scaling_model *model, const struct points *points)
{
    size_t terms = model->term_count;
    double rows[MODEL_TERMS][MODEL_TERMS + 1] = {{0}};
    for (size_t i = 0; i < points->count; i++) {
        double scale = fmax(points->seconds[i], points->floor), values[MODEL_TERMS + 1];
        for (size_t t = 0; t < terms; t++)
            values[t] = shape_value(model->terms[t].shape, points->cores[i]) / scale;
        values[terms] = points->seconds[i] / scale;
        for (size_t row = 0; row < terms; row++)
            for (size_t column = 0; column <= terms; column++)
                rows[row][column] += values[row] * values[column];
    }
    for (size_t pivot = 0; pivot < terms; pivot++) {
        for (size_t row = 0; row < terms; row++) {
            double factor = row == pivot ? 0 : rows[row][pivot] / rows[pivot][pivot];
            for (size_t column = pivot; column <= terms; column++)
                rows[row][column] -= factor * rows[pivot][column];
        }
    }
    for (size_t t = 0; t < terms; t++) {
        model->terms[t].coefficient = rows[t][terms] / rows[t][t];
        if (!(model->terms[t].coefficient > 0 && isfinite(model->terms[t].coefficient)))
            return false;
    }
    double squares = 0;
    for (size_t i = 0; i < points->count; i++)
        squares += pow((model_value(model, points->cores[i]) - points->seconds[i]) /
                           fmax(points->seconds[i], points->floor),
                       2);
    model->error = sqrt(squares / (double)(points->count - terms));
    return true;
}

static double cost_of(const struct scaling_model *model)
{
    double cost = hypot(model->error, TIMING_NOISE);
    for (size_t t = 0; t < model->term_count; t++)
        cost *= COST_OF_TERM * (model->terms[t].shape->is_rare ? COST_OF_RARITY : 1);
    return model->term_count ? cost : INFINITY;
}

struct scaling_model fit_scaling_model(const double *cores, const double *seconds, size_t count)
{
    struct scaling_model best = {.error = NAN};
    struct points points = {cores, seconds, count, 0};
    for (size_t i = 0; i < count; i++)
        points.floor = fmax(points.floor, seconds[i] / 1000);
    /* A time that grows from nothing, as MPI's does, is judged by its larger values. */
    if (count && seconds[0] < seconds[count - 1])
        points.floor *= 100;
    size_t forms =
        count < LEAST_POINTS_FOR_MODEL ? 0 : 2 * (COUNT_OF(falling) + 1) * (COUNT_OF(growing) + 1);
    for (size_t form = 1; form < forms; form++) {
        size_t falls = form / 2 % (COUNT_OF(falling) + 1),
               grows = form / 2 / (COUNT_OF(falling) + 1);
        struct scaling_model model = {0};
        if (form % 2)
            model.terms[model.term_count++].shape = &constant;
        if (falls)
            model.terms[model.term_count++].shape = &falling[falls - 1];
        if (grows)
            model.terms[model.term_count++].shape = &growing[grows - 1];
        if (model.term_count < count && solve(&model, &points) && cost_of(&model) < cost_of(&best))
            best = model;
    }
    return best;
}

char *model_text(const struct scaling_model *model)
{
    char text[MODEL_TERMS * 32], *out = text;
    for (const struct model_term *term = model->terms; term < model->terms + model->term_count;
         term++)
        out += sprintf(
            out, term->coefficient >= 1000 && term->coefficient < 1e9 ? "%s%.0f%s" : "%s%.3g%s",
            out == text ? "" : " + ", term->coefficient, term->shape->text);
    return model->term_count ? copy_text(text) : NULL;
}
