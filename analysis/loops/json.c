#include <math.h>

#include "analysis/json/model.h"
#include "analysis/loops/inner.h"
#include "analysis/loops/present.h"
#include "analysis/loops/saved_ceilings.h"

static json_t *known(unsigned value)
{
    return json_figure(value ? value : NAN);
}

static json_t *source_loop_json(const struct hot_loop *loop, size_t position)
{
    const struct source_loop *inner = &loop->nest[position];
    enum vectorisation vectorisation = inner->verdict == VERDICT_VECTORISED
                                           ? VECTORISATION_VECTORISED
                                       : inner->verdict == VERDICT_SCALAR ? VECTORISATION_SCALAR
                                                                          : VECTORISATION_UNKNOWN;
    return JSON_OF(
        {"file", json_text(inner->file)}, {"line", json_figure(inner->line)},
        {"depth", json_figure(inner->depth)},
        {"inner", json_boolean(is_inner_loop(loop, position))},
        {"vectorisation", json_text(vectorisation_name(vectorisation))},
        {"vector_bits", known(inner->bits)}, {"vector_lanes", known(inner->lanes)},
        {"reason", json_text(inner->reason)}, {"sampled_share", json_figure(inner->sampled_share)},
        {"accesses",
         JSON_EACH(access, inner->accesses,
                   JSON_OF({"reference", json_text(access->text)},
                           {"pattern", json_text(access_pattern_name(access->pattern))}))});
}

static json_t *trips_json(const struct event *trips)
{
    return !trips->count
               ? json_null()
               : JSON_OF({"total", json_figure(trips->sum)},
                         {"mean", json_figure(event_mean(trips))}, {"min", json_figure(trips->min)},
                         {"max", json_figure(trips->max)});
}

static json_t *placement_json(const struct hot_loop *loop, struct placement placement)
{
    if (!placement.roof)
        return json_null();
    text_list warnings = placement_warnings(loop, &placement);
    json_t *json =
        JSON_OF({"roof", json_text(placement.roof)}, {"use_of_ceiling", json_figure(placement.use)},
                {"outrun", json_text(placement.outrun)},
                {"roof_flops_per_second", json_figure(placement.roof_rate)},
                {"top_flops_per_second", json_figure(placement.top_rate)},
                {"fraction_of_peak", json_figure(placement.fraction_of_peak)},
                {"gain_to_roof", json_figure(placement.gain)},
                {"gain_with_widest_vectors", json_figure(placement.gain_with_vectors)},
                {"gain_to_top", json_figure(placement.gain_to_top)},
                {"warnings", JSON_EACH(warning, warnings, json_text(*warning))});
    text_list_free(&warnings);
    return json;
}

static json_t *traffic_json(const struct hot_loop *loop)
{
    if (isnan(loop->traffic[LEVEL_MEMORY]))
        return json_null();
    json_t *traffic = must(json_object());
    for (enum memory_level level = 0; level < LEVEL_COUNT; level++)
        JSON_ADD(traffic, {level_name(level), json_figure(loop->traffic[level])});
    return traffic;
}

static json_t *loop_json(const struct run *run, const struct hot_loop *loop,
                         const struct ceilings *ceilings)
{
    const struct loop_figures *figures = &loop->figures;
    json_t *nest = must(json_array());
    for (size_t i = 0; i < loop->nest_count; i++)
        json_array_append_new(nest, source_loop_json(loop, i));
    return JSON_ADD(
        run_region_json(run, figures->region), {"seconds", json_figure(figures->seconds)},
        {"estimated", json_boolean(figures->is_time_estimated)},
        {"share", json_figure(loop->share)}, {"threads", json_figure(figures->threads)},
        {"entries", json_figure((double)figures->entries)}, {"trips", trips_json(&figures->trips)},
        {"vectorisation", json_text(vectorisation_name(loop->vectorisation))},
        {"vector_bits", known(loop->bits)}, {"vector_lanes", known(loop->lanes)},
        {"reason", json_text(loop->reason)},
        {"access", json_text(access_pattern_name(loop->pattern))},
        {"flops", json_figure(loop->flops)}, {"bytes", json_figure(loop->bytes)},
        {"bytes_from", traffic_json(loop)},
        {"counts_scaled", json_boolean(loop->are_counts_scaled)},
        {"vector_share", json_figure(loop->vector_share)},
        {"single_precision_share", json_figure(loop->single_share)},
        {"flops_per_second", json_figure(loop->flop_rate)},
        {"bytes_per_second", json_figure(loop->byte_rate)},
        {"intensity", json_figure(loop->intensity)}, {"nest", nest},
        {"roofline", ceilings ? placement_json(loop, place_loop(loop, ceilings)) : NULL});
}

void put_loop_report(struct json_document *to, const struct loop_report *report,
                     const struct ceilings *ceilings, size_t limit)
{
    json_t *remarks = JSON_EACH(remark, report->remarks, json_text(*remark));
    char *mismatch = ceilings ? ceilings_mismatch(report, ceilings) : NULL;
    if (mismatch)
        json_array_append_new(remarks, json_text_taken(mismatch));
    JSON_PUT(to, {"run", report->run ? run_json(report->run) : json_null()},
             {"counting_run", report->counted ? run_json(report->counted) : json_null()},
             {"method", json_text(counting_method(report))}, {"remarks", remarks},
             {"ceilings", ceilings ? ceilings_json(ceilings) : NULL});
    JSON_PUT_EACH(to, "loops", loop, FIRST_OF(report->loops, limit),
                  loop_json(report->run, loop, ceilings));
}
