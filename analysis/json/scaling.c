#include <math.h>

#include "analysis/json/comparisons.h"
#include "analysis/json/model.h"

static json_t *model_json(const struct scaling_model *model)
{
    return model->term_count ? JSON_OF({"formula", json_text_taken(model_text(model))},
                                       {"error", json_figure(model->error)})
                             : json_null();
}

static json_t *routine_json(const struct scaling *scaling, const struct routine_scaling *routine)
{
    bool is_extrapolated = scaling->points.count > scaling->measured_count;
    return JSON_ADD(
        region_json(routine->region),
        {"seconds", json_figures(routine->seconds, scaling->measured_count)},
        {"correlation", json_figure(routine->correlation)}, {"model", model_json(&routine->model)},
        {"extrapolated_seconds", json_figure(is_extrapolated ? routine->predicted : NAN)},
        {"excess_seconds", json_figure(routine->excess)});
}

void put_scaling(struct json_document *to, const struct scaling *scaling, size_t most)
{
    JSON_PUT(to, {"scaling", json_text(scaling->is_weak ? "weak" : "strong")},
             {"points", JSON_EACH(point, scaling->points,
                                  JSON_OF({"cores", json_figure(point->cores)},
                                          {"seconds", json_figure(point->seconds)},
                                          {"speedup", json_figure(point->speedup)},
                                          {"efficiency", json_figure(point->efficiency)},
                                          {"repeats", json_figure((double)point->repeats)},
                                          {"extrapolated", json_boolean(!point->repeats)}))},
             {"model", model_json(&scaling->model)},
             {"limiter", scaling->limiter ? routine_json(scaling, scaling->limiter) : json_null()});
    JSON_PUT_EACH(to, "routines", routine, FIRST_OF(scaling->routines, most),
                  routine_json(scaling, routine));
}
