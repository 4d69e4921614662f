#include <math.h>

#include "analysis/json/model.h"
#include "analysis/loops/bottleneck.h"
#include "analysis/loops/dependences.h"
#include "analysis/loops/inner.h"
#include "analysis/loops/present.h"
#include "analysis/loops/saved_ceilings.h"

static json_t *known(unsigned value)
{
    return json_figure(value ? value : NAN);
}

static json_t *use_json(const struct watched_loop *seen, const struct variable_use *use)
{
    bool has_distance = use->distance && use->kind != USE_SHARED_REDUCTION;
    return JSON_OF({"kind", json_text(use_kind_name(use->kind))},
                   {"variable", json_text(*use->name ? use->name : NULL)},
                   {"operation",
                    use->operation ? json_text(operation_name(use->operation, seen->file)) : NULL},
                   {"distance", json_figure(has_distance ? (double)use->distance : NAN)},
                   {"largest_distance", json_figure(has_distance ? (double)use->farthest : NAN)},
                   {"from_file", json_text(use->from.file)}, {"from_line", known(use->from.line)},
                   {"to_file", json_text(use->to.file)}, {"to_line", known(use->to.line)});
}

static json_t *add_uses(json_t *json, const struct watched_loop *seen)
{
    json_t *carried = must(json_array()), *private = must(json_array()),
           *reductions = must(json_array());
    struct index listed = {0};
    FOR_EACH (use, seen->uses) {
        if (is_carried_use(use))
            json_array_append_new(carried, use_json(seen, use));
        else if (use->operation)
            json_array_append_new(reductions, use_json(seen, use));
        if (needs_own_copy(use) && index_takes_new_text(&listed, use->name))
            json_array_append_new(private, json_text(use->name));
    }
    index_free(&listed);
    return JSON_ADD(
        json, {"carried", carried}, {"private", private}, {"reductions", reductions},
        {"watched", JSON_OF({"entries", json_figure(seen->entries)},
                            {"watched_entries", json_figure(seen->watched_entries)},
                            {"trips_in_those", json_figure(seen->trips)},
                            {"watched_trips", json_figure(seen->whole_trips + seen->cut_trips)},
                            {"one_cache_line_in", json_figure(seen->line_sampling)},
                            {"text", json_text_taken(coverage_text(seen))})});
}

static json_t *add_level(json_t *json, const struct hot_loop *loop, size_t position)
{
    if (!loop->levels.count)
        return JSON_ADD(json, {"dependence", json_null()});
    const struct loop_level *level = &loop->levels.items[position];
    JSON_ADD(json, {"dependence", json_text(dependence_name(level->dependence))},
             {"explanations", JSON_EACH(text, level->explanations, json_text(*text))},
             {"directive", json_text(level->directive)},
             {"simd_directive", json_text(level->simd_directive)},
             {"outermost_parallel", json_boolean(level->is_outermost)},
             {"gain", json_figure(level->gain)}, {"gain_of_run", json_figure(level->run_gain)});
    return level->seen ? add_uses(json, level->seen) : json;
}

static json_t *arrays_json(const struct hot_loop *loop)
{
    array_share_list arrays = array_shares(loop);
    json_t *json =
        !arrays.count
            ? json_null()
            : JSON_EACH(array, arrays,
                        JSON_OF({"name", json_text(array->name)},
                                {"share_of_cache_lines", json_figure(array->bytes_touched)},
                                {"share_of_bytes", json_figure(array->bytes_used)}));
    free(arrays.items);
    return json;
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
        json_array_append_new(nest, add_level(source_loop_json(loop, i), loop, i));
    return JSON_ADD(
        add_level(run_region_json(run, figures->region), loop, 0), {"arrays", arrays_json(loop)},
        {"seconds", json_figure(figures->seconds)},
        {"estimated", json_boolean(figures->is_time_estimated)},
        {"share", json_figure(loop->share)}, {"threads", json_figure(figures->threads)},
        {"entries", json_figure((double)figures->entries)}, {"trips", trips_json(&figures->trips)},
        {"vectorisation", json_text(vectorisation_name(loop->vectorisation))},
        {"vector_bits", known(loop->bits)}, {"vector_lanes", known(loop->lanes)},
        {"reason", json_text(loop->reason)},
        {"access", json_text(access_pattern_name(loop->pattern))},
        {"bound", json_text(bottleneck_name(loop->bottleneck))},
        {"bound_evidence", json_text(loop->bottleneck_evidence)},
        {"driver", json_boolean(loop->is_driver)},
        {"inclusive_seconds",
         json_figure(isnan(figures->seconds) ? NAN : figures->inclusive_seconds)},
        {"scattered_bytes", json_figure(loop->scattered_bytes)},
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

static json_t *false_sharing_json(const struct shared_write *write)
{
    return JSON_OF({"variable", json_text(*write->target ? write->target : NULL)},
                   {"file", json_text(write->place.file)}, {"line", known(write->place.line)},
                   {"watched_writes", json_figure(write->writes)},
                   {"contested_writes", json_figure(write->contested)},
                   {"text", json_text_taken(false_sharing_text(write))});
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
             {"dependences_run", report->watched.run ? run_json(report->watched.run) : json_null()},
             {"gain_threads", known(report->watched.run ? report->threads : 0)},
             {"false_sharing",
              !report->watched.run
                  ? json_null()
                  : JSON_EACH(write, report->watched.false_sharing, false_sharing_json(write))},
             {"method", json_text(counting_method(report))}, {"remarks", remarks},
             {"ceilings", ceilings ? ceilings_json(ceilings) : NULL});
    JSON_PUT_EACH(to, "loops", loop, FIRST_OF(report->loops, limit),
                  loop_json(report->run, loop, ceilings));
}
