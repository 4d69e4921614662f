#include <math.h>

#include "analysis/json/model.h"
#include "analysis/summary/summary.h"

static const char *const bound_keys[] = {
    "compute", "mpi", "io", "threads", "blocked", "gpu", "mpi_start_and_end"};

static json_t *figure_json(const struct summary_figure *figure)
{
    static const char *const units[] = {"seconds", "fraction", "bytes",
                                        "bytes/s", "count",    "ratio"};
    return JSON_OF({"label", json_text(figure->label)}, {"value", json_figure(figure->value)},
                   {"unit", json_text(units[figure->unit])},
                   {"text", json_text(figure_text(figure->unit, figure->value).text)},
                   {"detail", json_text(figure->detail)});
}

static json_t *section_json(const struct summary_section *section)
{
    json_t *figures = must(json_object());
    FOR_EACH (figure, section->figures)
        JSON_ADD(figures, {figure->key, figure_json(figure)});
    return JSON_OF({"title", json_text(section->part->title)}, {"figures", figures},
                   {"note", json_text(section->note)});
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
        JSON_ADD(shares, {bound_keys[bound], json_figure(summary->shares[bound])});
    FOR_EACH (section, summary->sections)
        JSON_ADD(sections, {section->part->key, section_json(section)});
    return JSON_OF(
        {"run", JSON_ADD(run_json(run), {"shape", json_text(summary->shape)})},
        {"condition", JSON_EACH(sentence, summary->condition, json_text(*sentence))},
        {"bound",
         json_text(isnan(summary->shares[BOUND_COMPUTE]) ? NULL : bound_keys[summary->bound])},
        {"verdict", json_text(summary->verdict)}, {"shares", shares},
        {"io_estimated", json_boolean(summary->is_io_estimated)},
        {"hot_spots",
         JSON_EACH(spot, summary->hot_spots,
                   JSON_ADD(run_region_json(run, spot->region), {"share", json_figure(spot->share)},
                            {"used_by", run_region_json(run, spot->user)},
                            {"estimated", json_boolean(spot->flags & EXCLUSIVE_ESTIMATED)}))},
        {"sections", sections},
        {"findings", JSON_EACH(finding, summary->findings, finding_json(run, finding))});
}
