#include "analysis/analyses/scaling.h"

#include <math.h>
#include <string.h>

#include "analysis/analyses/activity.h"
#include "analysis/analyses/statistics.h"

#define USUAL_REACH 4     /* times the most cores measured */
#define LEAST_EXCESS 0.05 /* of the total, for a routine to be called the limit */

static int by_cores(const void *left, const void *right)
{
    return COMPARE(((const struct scaling_point *)left)->cores,
                   ((const struct scaling_point *)right)->cores);
}

static struct scaling_point *point_at(const struct scaling *scaling, double cores)
{
    return bsearch(&(struct scaling_point){.cores = cores}, scaling->points.items,
                   scaling->measured_count, sizeof(struct scaling_point), by_cores);
}

static void average_repeats(struct scaling *scaling, const timing_list *timings)
{
    scaling->points.items =
        NEW_ARRAY(struct scaling_point, scaling->points.capacity = timings->count);
    FOR_EACH (timing, *timings)
        APPEND(scaling->points,
               (struct scaling_point){timing->cores, timing->seconds, .repeats = 1});
    SORT(scaling->points, by_cores);
    struct scaling_point *last = scaling->points.items;
    for (size_t i = 1; i < scaling->points.count; i++) {
        const struct scaling_point *next = &scaling->points.items[i];
        if (next->cores == last->cores)
            last->seconds += (next->seconds - last->seconds) / (double)++last->repeats;
        else
            *++last = *next;
    }
    scaling->measured_count = scaling->points.count = (size_t)(last - scaling->points.items) + 1;
}

/* What a time at the first point would be at another, with perfect scaling. */
static double ideal(const struct scaling *scaling, double first, double cores)
{
    return scaling->is_weak ? first : first * scaling->points.items[0].cores / cores;
}

static void extrapolate(struct scaling *scaling, double reach)
{
    double cores = scaling->points.items[scaling->measured_count - 1].cores;
    reach = reach ? reach : USUAL_REACH * cores;
    while (scaling->model.term_count && cores < reach) {
        cores = fmin(2 * cores, reach);
        APPEND(scaling->points,
               (struct scaling_point){cores, model_value(&scaling->model, cores), .repeats = 0});
    }
    FOR_EACH (point, scaling->points) {
        const struct scaling_point *first = scaling->points.items;
        point->efficiency = ideal(scaling, first->seconds, point->cores) / point->seconds;
        point->speedup = point->efficiency * point->cores / first->cores;
    }
}

static int longest_first(const void *left, const void *right)
{
    const struct routine_scaling *a = left, *b = right;
    return COMPARE(b->last, a->last) ?: COMPARE(a->region, b->region);
}

static void choose_limiter(struct scaling *scaling)
{
    const struct scaling_point *end = &scaling->points.items[scaling->points.count - 1];
    double most = LEAST_EXCESS * end->seconds;
    FOR_EACH (routine, scaling->routines) {
        routine->predicted =
            end->repeats ? routine->last : model_value(&routine->model, end->cores);
        routine->excess = routine->predicted - ideal(scaling, routine->seconds[0], end->cores);
        if (routine->excess > most) {
            most = routine->excess;
            scaling->limiter = routine;
        }
    }
}

static void add_routines(struct scaling *scaling, const timing_list *timings,
                         const struct series *series, const double *cores, const double *totals)
{
    size_t count = scaling->measured_count;
    struct series_weights *weights = NEW_ARRAY(struct series_weights, timings->count);
    for (size_t run = 0; run < timings->count; run++)
        weights[run] = series_weights(series, run);
    for (size_t entry = 0; entry < series->regions.count; entry++) {
        if (starts_mpi(&series->regions.items[entry]) || ends_mpi(&series->regions.items[entry]))
            continue;
        struct routine_scaling routine = {.region = &series->regions.items[entry],
                                          .seconds = NEW_ARRAY(double, count)};
        double sum = 0;
        for (size_t run = 0; run < timings->count; run++) {
            const struct scaling_point *point = point_at(scaling, timings->items[run].cores);
            double seconds = weighted_amount(series, entry, run, weights[run]);
            routine.seconds[point - scaling->points.items] += seconds / (double)point->repeats;
            sum += seconds;
        }
        if (!(sum > 0)) {
            free(routine.seconds);
            continue;
        }
        routine.last = routine.seconds[count - 1];
        routine.correlation = correlation(routine.seconds, totals, count);
        routine.model = fit_scaling_model(cores, routine.seconds, count);

        APPEND(scaling->routines, routine);
    }
    SORT(scaling->routines, longest_first);
    free(weights);
}

/* The routines' own models see a small term that grows, which is lost in the total. So the total's
   model is their sum, with one for the time that is in no routine. */
static void add_up_models(struct scaling *scaling, const double *cores, const double *totals)
{
    size_t count = scaling->measured_count;
    double *rest = memcpy(NEW_ARRAY(double, count), totals, count * sizeof *totals);
    struct scaling_model sum = {0};
    FOR_EACH (routine, scaling->routines) {
        add_model(&sum, &routine->model);
        for (size_t i = 0; i < count; i++)
            rest[i] = fmax(0, rest[i] - routine->seconds[i]);
    }
    struct scaling_model of_rest = fit_scaling_model(cores, rest, count);
    add_model(&sum, &of_rest);
    finish_sum_of_models(&sum, cores, totals, count);
    scaling->model = sum.term_count ? sum : scaling->model;
    free(rest);
}

struct scaling scaling_of(const timing_list *timings, const struct series *series,
                          struct scaling_request request)
{
    struct scaling scaling = {.is_weak = request.is_weak};
    average_repeats(&scaling, timings);
    size_t count = scaling.measured_count;
    double *cores = NEW_ARRAY(double, count), *totals = NEW_ARRAY(double, count);
    for (size_t i = 0; i < count; i++) {
        cores[i] = scaling.points.items[i].cores;
        totals[i] = scaling.points.items[i].seconds;
    }
    scaling.model = fit_scaling_model(cores, totals, count);
    if (series)
        add_routines(&scaling, timings, series, cores, totals);
    if (series && !series->is_inclusive && scaling.model.term_count)
        add_up_models(&scaling, cores, totals);
    extrapolate(&scaling, request.reach);
    choose_limiter(&scaling);
    free(cores);
    free(totals);
    return scaling;
}

void scaling_free(struct scaling *scaling)
{
    FOR_EACH (routine, scaling->routines)
        free(routine->seconds);
    free(scaling->routines.items);
    free(scaling->points.items);
}
