/* MPI's time and traffic, and the use of threads. */
#include <math.h>

#include "analysis/analyses/mpi.h"
#include "analysis/analyses/threading.h"
#include "analysis/html/page.h"

enum {
    MOST_BLOCKS = 256, /* on a side of the matrix */
    MOST_WAITS = 200
};

static json_t *matrix_json(struct page *page)
{
    mpi_matrix all = mpi_matrix_of(page->run), blocks = {0};
    if (!all.count)
        return NULL;
    int group = (int)group_size((size_t)page->run->ranks, MOST_BLOCKS);
    struct index by_place = {0};
    FOR_EACH (cell, all) {
        struct mpi_cell place = {.from = cell->from / group, .to = cell->to / group};
        uint32_t position = index_add(
            &by_place, (uint64_t)place.from * MOST_BLOCKS + (uint64_t)place.to, blocks.count);
        if (position >= blocks.count)
            APPEND(blocks, place);
        struct mpi_cell *block = &blocks.items[position];
        block->messages += cell->messages;
        block->bytes += cell->bytes;
    }
    if (group > 1)
        page_note(
            page, "mpi",
            format_text("Each cell of the matrix sums %d senders by %d receivers.", group, group));
    json_t *json =
        JSON_OF({"group", json_integer(group)}, {"from", JSON_COLUMN(block, blocks, block->from)},
                {"to", JSON_COLUMN(block, blocks, block->to)},
                {"messages", JSON_COLUMN(block, blocks, block->messages)},
                {"bytes", JSON_COLUMN(block, blocks, block->bytes)});
    index_free(&by_place);
    free(blocks.items);
    free(all.items);
    return json;
}

static json_t *routine_json(const struct mpi_summary *mpi, const struct mpi_routine *routine)
{
    const struct event *sizes = &routine->sizes;
    bool waits = mpi->knows_waiting && routine->class == MPI_CLASS_COLLECTIVE;
    return JSON_OF({"region", json_integer(routine->region)},
                   {"class", json_text(mpi_class_name(routine->class))},
                   {"time", json_figure(routine->time)}, {"calls", json_figure(routine->calls)},
                   {"waiting", json_figure(waits ? routine->waiting : NAN)},
                   {"sizes", !sizes->count ? NULL
                                           : JSON_OF({"min", json_figure(sizes->min)},
                                                     {"mean", json_figure(event_mean(sizes))},
                                                     {"max", json_figure(sizes->max)},
                                                     {"sum", json_figure(sizes->sum)})});
}

static json_t *wait_json(const struct mpi_wait *wait)
{
    return JSON_OF({"region", json_integer(wait->region)}, {"caller", region_id_json(wait->caller)},
                   {"calls", json_figure(wait->calls)}, {"time", json_figure(wait->time)},
                   {"waiting", json_figure(wait->waiting)},
                   {"latest", json_figure(wait->latest ? (double)wait->latest->rank : NAN)});
}

static json_t *usage_json(const struct mpi_usage *usage)
{
    return JSON_OF({"wall", json_figure(usage->wall)}, {"time", json_figure(usage->all.time)},
                   {"start_and_end", json_figure(usage->start_and_end)},
                   {"waiting", json_figure(usage->waiting)},
                   {"messages", json_figure(usage->messages)},
                   {"bytes", json_figure(usage->classes[MPI_CLASS_POINT_TO_POINT].bytes)});
}

static json_t *gather_mpi(struct page *page)
{
    struct mpi_summary mpi = mpi_summary_of(page->run, &page->threads);
    json_t *json =
        !mpi.ranks.count
            ? NULL
            : JSON_OF({"total", usage_json(&mpi.total)},
                      {"knows_waiting", json_boolean(mpi.knows_waiting)},
                      {"waiting_is_measured", json_boolean(mpi.waiting_is_measured)},
                      {"ranks",
                       JSON_EACH(rank, mpi.ranks,
                                 JSON_ADD(usage_json(&rank->usage),
                                          {"rank", json_integer(process_node(rank->process))}))},
                      {"routines", JSON_EACH(routine, mpi.routines, routine_json(&mpi, routine))},
                      {"waits", JSON_EACH(wait, FIRST_OF(mpi.waits, MOST_WAITS), wait_json(wait))},
                      {"matrix", matrix_json(page)});
    mpi_summary_free(&mpi);
    return json;
}

static json_t *team_json(const struct parallel_region *team)
{
    return JSON_OF(
        {"region", json_integer(team->region)}, {"instances", json_figure((double)team->instances)},
        {"threads", json_integer(team->threads)}, {"elapsed", json_figure(team->elapsed)},
        {"work", json_figure(team->work)}, {"waiting", json_figure(team->waiting)},
        {"imbalance", json_figure(team->imbalance)});
}

static json_t *site_json(const struct wait_site *site)
{
    return JSON_OF({"region", json_integer(site->region)},
                   {"caller", region_id_json(site->routine)},
                   {"cause", json_text(wait_cause_name(site->cause))},
                   {"calls", json_figure((double)site->calls)}, {"time", json_figure(site->time)});
}

static json_t *gather_threading(struct page *page)
{
    struct threading use = threading_of(page->run, &page->threads);
    json_t *json = NULL;
    if (use.regions.count || use.waits.count) {
        json_t *causes = must(json_object());
        for (enum wait_cause cause = 0; cause < WAIT_CAUSE_COUNT; cause++)
            if (use.waiting_by_cause[cause] > 0)
                JSON_ADD(causes,
                         {wait_cause_name(cause), json_figure(use.waiting_by_cause[cause])});
        json = JSON_OF({"work", json_figure(use.work)}, {"waiting", json_figure(use.waiting)},
                       {"causes", causes}, {"widest_team", json_integer(use.widest_team)},
                       {"serial", json_figure(use.serial)}, {"parallel", json_figure(use.parallel)},
                       {"regions", JSON_EACH(team, use.regions, team_json(team))},
                       {"waits", JSON_EACH(site, use.waits, site_json(site))});
    }
    threading_free(&use);
    return json;
}

static const struct page_section mpi_section = {"mpi", gather_mpi};
static const struct page_section threading_section = {"threading", gather_threading};
REGISTER(page_section, mpi_section);
REGISTER(page_section, threading_section);
