#include "analysis/analyses/scaling_model.h"

#include <math.h>
#include <stdio.h>

#include "instrumentor/support/memory.h"

/* Timings are no better than this, so a closer fit is no reason for another term. */
#define TIMING_NOISE 0.015
/* What a model's error is multiplied by for each term, and for a shape that is seldom seen. */
#define COST_OF_TERM 2.0
#define COST_OF_RARITY 1.5
/* A term of a sum is dropped if it stays below this part of it, up to this many times the cores. */
#define LEAST_TERM 0.005
#define FARTHEST_REACH 16

struct term_shape {
    double power;
    bool has_logarithm, is_rare;
    const char *text;
};

enum {
    CONSTANT,
    FIRST_FALLING,
    FIRST_GROWING = FIRST_FALLING + 5,
    SHAPE_COUNT = FIRST_GROWING + 5
};

static const struct term_shape shapes[SHAPE_COUNT] = {
    [CONSTANT] = {0, false, false, ""},
    [FIRST_FALLING] = {-1, false, false, "/p"},
    {-2.0 / 3, false, true, "/p^(2/3)"},
    {-0.5, false, true, "/sqrt(p)"},
    {-1.0 / 3, false, true, "/p^(1/3)"},
    {-1.5, false, true, "/p^(3/2)"},
    [FIRST_GROWING] = {0, true, false, "*log2(p)"},
    {1, false, false, "*p"},
    {0.5, false, true, "*sqrt(p)"},
    {1, true, true, "*p*log2(p)"},
    {2, false, true, "*p^2"},
};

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

/* A measured time and each shape's value there, all divided by the size of that time. */
struct point {
    double seconds, shapes[SHAPE_COUNT];
};

/* Least squares of the relative errors. False if a coefficient would not be positive. */
static bool solve(struct scaling_model *model, const struct point *points, size_t count)
{
    size_t terms = model->term_count;
    double rows[MODEL_TERMS][MODEL_TERMS + 1] = {{0}};
    for (const struct point *point = points; point < points + count; point++) {
        double values[MODEL_TERMS + 1];
        for (size_t t = 0; t < terms; t++)
            values[t] = point->shapes[model->terms[t].shape - shapes];
        values[terms] = point->seconds;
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
    for (const struct point *point = points; point < points + count; point++) {
        double error = -point->seconds;
        for (size_t t = 0; t < terms; t++)
            error += model->terms[t].coefficient * point->shapes[model->terms[t].shape - shapes];
        squares += error * error;
    }
    model->error = sqrt(squares / (double)(count - terms));
    return true;
}

static double cost_of(const struct scaling_model *model)
{
    double cost = hypot(model->error, TIMING_NOISE);
    for (size_t t = 0; t < model->term_count; t++)
        cost *= COST_OF_TERM * (model->terms[t].shape->is_rare ? COST_OF_RARITY : 1);
    return cost;
}

static struct point *points_of(const double *cores, const double *seconds, size_t count)
{
    /* Keeps a time near zero from outweighing the others. */
    double least = 0;
    for (size_t i = 0; i < count; i++)
        least = fmax(least, seconds[i] / 1000);
    /* A time that grows from nothing, as MPI's does, is judged by its larger values. */
    if (seconds[0] < seconds[count - 1])
        least *= 100;
    struct point *points = NEW_ARRAY(struct point, count);
    for (size_t i = 0; i < count; i++) {
        double size = fmax(seconds[i], least);
        points[i].seconds = seconds[i] / size;
        for (size_t shape = 0; shape < SHAPE_COUNT; shape++)
            points[i].shapes[shape] = shape_value(&shapes[shape], cores[i]) / size;
    }
    return points;
}

struct scaling_model fit_scaling_model(const double *cores, const double *seconds, size_t count)
{
    struct scaling_model best = {.error = NAN};
    if (count < LEAST_POINTS_FOR_MODEL)
        return best;
    struct point *points = points_of(cores, seconds, count);
    double least_cost = INFINITY;
    /* A form has at most one term of each of the three kinds; choice 0 is none. */
    size_t falling = FIRST_GROWING - FIRST_FALLING + 1, growing = SHAPE_COUNT - FIRST_GROWING + 1;
    for (size_t form = 1; form < 2 * falling * growing; form++) {
        size_t falls = form / 2 % falling, grows = form / 2 / falling;
        struct scaling_model model = {0};
        if (form % 2)
            model.terms[model.term_count++].shape = &shapes[CONSTANT];
        if (falls)
            model.terms[model.term_count++].shape = &shapes[FIRST_FALLING + falls - 1];
        if (grows)
            model.terms[model.term_count++].shape = &shapes[FIRST_GROWING + grows - 1];
        if (model.term_count < count && solve(&model, points, count) &&
            cost_of(&model) < least_cost) {
            best = model;
            least_cost = cost_of(&best);
        }
    }
    free(points);
    return best;
}

void add_model(struct scaling_model *sum, const struct scaling_model *more)
{
    _Static_assert((int)SHAPE_COUNT == (int)MODEL_TERMS, "a sum has a place for each shape");
    for (sum->term_count = 0; sum->term_count < SHAPE_COUNT; sum->term_count++)
        sum->terms[sum->term_count].shape = &shapes[sum->term_count];
    for (size_t t = 0; t < more->term_count; t++)
        sum->terms[more->terms[t].shape - shapes].coefficient += more->terms[t].coefficient;
}

void finish_sum_of_models(struct scaling_model *sum, const double *cores, const double *seconds,
                          size_t count)
{
    const double sizes[] = {cores[0], cores[count - 1], FARTHEST_REACH * cores[count - 1]};
    struct scaling_model kept = {0};
    for (const struct model_term *term = sum->terms; term < sum->terms + sum->term_count; term++) {
        bool matters = false;
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            matters |= term->coefficient * shape_value(term->shape, sizes[i]) >
                       LEAST_TERM * model_value(sum, sizes[i]);
        if (matters)
            kept.terms[kept.term_count++] = *term;
    }
    for (size_t i = 0; i < count; i++)
        kept.error = hypot(kept.error,
                           (model_value(&kept, cores[i]) / seconds[i] - 1) / sqrt((double)count));
    *sum = kept;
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
