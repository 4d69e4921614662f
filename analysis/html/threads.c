/* The use of threads, by scope and then by metric. */
#include "analysis/analyses/threading.h"
#include "analysis/html/page.h"

static json_t *team_json(const struct parallel_region *team)
{
    return JSON_OF(
        {"region", json_integer(team->region)}, {"caller", region_id_json(team->routine)},
        {"instances", json_figure((double)team->instances)},
        {"threads", json_integer(team->threads)}, {"work", json_figure(team->work)},
        {"waiting", json_figure(team->waiting)}, {"imbalance", json_figure(team->imbalance)});
}

static json_t *site_json(const struct wait_site *site)
{
    return JSON_OF({"region", json_integer(site->region)},
                   {"caller", region_id_json(site->routine)},
                   {"cause", json_text(wait_cause_name(site->cause))},
                   {"calls", json_figure((double)site->calls)}, {"time", json_figure(site->time)});
}

static json_t *use_json(const struct threading *use, size_t most)
{
    json_t *causes = must(json_object());
    for (enum wait_cause cause = 0; cause < WAIT_CAUSE_COUNT; cause++)
        if (use->waiting_by_cause[cause] > 0)
            JSON_ADD(causes, {wait_cause_name(cause), json_figure(use->waiting_by_cause[cause])});
    return JSON_OF(
        {"work", json_figure(use->work)}, {"waiting", json_figure(use->waiting)},
        {"causes", causes}, {"widest_team", json_integer(use->widest_team)},
        {"processes", json_figure((double)use->process_count)},
        {"serial", json_figure(use->serial)}, {"parallel", json_figure(use->parallel)},
        {"regions", JSON_TABLE(team, use->regions, use->regions.count, most, team_json(team))},
        {"waits", JSON_TABLE(site, use->waits, use->waits.count, most, site_json(site))});
}

static json_t *metric_json(struct page *page, const struct page_scope *scope, size_t metric)
{
    struct threading use = threading_in(page->run, &scope->threads, metric);
    json_t *json = use_json(&use, scope->is_all ? scope->most_rows
                                                : 1 + scope->most_rows / page->run->metrics.count);
    threading_free(&use);
    return json;
}

static json_t *scope_json(struct page *page, const struct page_scope *scope)
{
    return JSON_BY_METRIC(metric, page->run, metric_json(page, scope, metric));
}

static json_t *gather_threading(struct page *page)
{
    FOR_EACH (node, page->merged.nodes) {
        enum construct construct = construct_of(&page->run->regions.items[node->region]);
        enum wait_cause cause = construct_cause(construct);
        if (construct == OMP_PARALLEL || (cause != NOT_WAITING && cause != WAIT_IDLE))
            return page_by_scope(page, scope_json);
    }
    return NULL;
}

static const struct page_section threading_section = {"threading", gather_threading};
REGISTER(page_section, threading_section);
