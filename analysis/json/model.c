#include "analysis/json/model.h"

#include "analysis/model/ending.h"
#include "analysis/model/labels.h"

json_t *region_json(const struct region *region)
{
    return JSON_OF({"name", json_text(region->name)},
                   {"kind", json_text(region_kind_name(region->kind))},
                   {"file", json_text(region->file)}, {"line", json_figure(region->line)});
}

json_t *source_region_json(const struct run *run, uint32_t region)
{
    struct region source = unlabelled_region(run, region);
    const char *label = run->regions.items[region].name;
    return label == source.name ? region_json(&source)
                                : JSON_ADD(region_json(&source), {"label", json_text(label)});
}

json_t *run_region_json(const struct run *run, uint32_t region)
{
    return region == NONE ? json_null()
                          : JSON_ADD(source_region_json(run, region), {"id", json_figure(region)});
}

json_t *thread_json(const struct thread *thread)
{
    return JSON_OF({"rank", json_figure(process_node(thread->process))},
                   {"pid", json_figure(thread->process->id)},
                   {"thread", json_figure(thread->number)});
}

json_t *run_json(const struct run *run)
{
    return JSON_OF({"path", json_text(run->path)}, {"command", json_text(run_fact(run, "command"))},
                   {"ranks", json_figure(run->ranks)},
                   {"processes", json_figure((double)run->processes.count)},
                   {"threads", json_figure((double)run->threads.count)},
                   {"wall_seconds", json_figure(run_wall_time(run))},
                   {"state", json_text(run_state_name(run_state(run)))},
                   {"exit_status", json_figure(run_exit_status(run))});
}

json_t *facts_json(const struct process *process)
{
    json_t *json = must(json_object());
    fact_list facts = process_facts(process);
    FOR_EACH (fact, facts)
        JSON_ADD(json, {fact->name, json_text(fact->value)});
    free(facts.items);
    return json;
}
