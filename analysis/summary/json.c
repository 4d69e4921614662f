#include "analysis/summary/json.h"

#include <math.h>

#include "analysis/json/model.h"
#include "analysis/tables/json.h"

static const char *const bound_keys[] = {
    "compute", "mpi", "io", "threads", "blocked", "gpu", "mpi_start_and_end"};

static json_t *section_json(const struct summary_section *section)
{
    return JSON_OF({"title", json_text(section->part->title)},
                   {"figures", named_figures_json(&section->result)},
                   {"note", json_text(section->result.note)});
}

static json_t *finding_json(const struct run *run, const struct finding *finding)
{
    const struct region *regions = run->regions.items;
    uint32_t place = finding_place(run, finding);
    return JSON_OF(
        {"kind", json_text(finding->kind)}, {"title", json_text(finding->title)},
        {"saving_seconds", json_figure(finding->saving)},
        {"saving_fraction", json_figure(finding->saving / run_wall_time(run))},
        {"routine", json_text(finding->routine == NONE ? NULL : regions[finding->routine].name)},
        {"file", json_text(place == NONE ? NULL : relative_to_run(run, regions[place].file))},
        {"line", json_figure(place == NONE ? NAN : (double)regions[place].line)},
        {"evidence", json_text(finding->evidence)}, {"advice", json_text(finding->advice)},
        {"caveat", json_text(finding->caveat)},
        {"see", JSON_OF({"view", json_text(finding->view)},
                        {"command", json_text_taken(finding_command(finding))},
                        {"routine", run_region_json(run, finding->routine)},
                        {"region", run_region_json(run, finding->region)})});
}

json_t *summary_json(const struct summary *summary)
{
    const struct run *run = summary->run;
    json_t *shares = must(json_object()), *sections = must(json_object());
    for (enum bound bound = 0; bound < BOUND_COUNT; bound++)
        JSON_ADD(shares, {bound_keys[bound], json_figure(summary->survey->shares[bound])});
    FOR_EACH (section, summary->sections)
        JSON_ADD(sections, {section->part->key, section_json(section)});
    return JSON_OF(
        {"run", JSON_ADD(run_json(run), {"shape", json_text(summary->shape)})},
        {"condition", JSON_EACH(sentence, summary->condition, json_text(*sentence))},
        {"bound", json_text(summary->bound == BOUND_COUNT ? NULL : bound_keys[summary->bound])},
        {"verdict", json_text(summary->verdict)}, {"shares", shares},
        {"io_estimated", json_boolean(summary->survey->is_io_estimated)},
        {"not_measured",
         JSON_EACH(each, summary->unmeasured,
                   JSON_OF({"what", json_text(each->what)}, {"how", json_text(each->how)}))},
        {"hot_spots",
         JSON_EACH(spot, summary->hot_spots,
                   JSON_ADD(run_region_json(run, spot->spot.region),
                            {"share", json_figure(spot->spot.share)},
                            {"asleep", json_figure(spot->spot.asleep)},
                            {"used_by", run_region_json(run, spot->user)},
                            {"estimated", json_boolean(spot->spot.flags & EXCLUSIVE_ESTIMATED)}))},
        {"sections", sections},
        {"findings", JSON_EACH(finding, summary->findings, finding_json(run, finding))});
}
