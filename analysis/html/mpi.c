/* MPI's time and traffic, for all ranks and for each detailed one. */
#include <math.h>

#include "analysis/analyses/mpi.h"
#include "analysis/analyses/mpi_matrix.h"
#include "analysis/html/page.h"

enum {
    MOST_BLOCKS = 256 /* on a side of the matrix */
};

static json_t *matrix_json(struct page *page)
{
    int group = (int)group_size((size_t)page->run->ranks, MOST_BLOCKS);
    mpi_matrix blocks = mpi_matrix_in_blocks(page->run, group);
    if (!blocks.count)
        return NULL;
    if (group > 1)
        page_note(
            page, "mpi",
            format_text("Each cell of the matrix sums %d senders by %d receivers.", group, group));
    json_t *json =
        JSON_OF({"group", json_integer(group)}, {"from", JSON_COLUMN(block, blocks, block->from)},
                {"to", JSON_COLUMN(block, blocks, block->to)},
                {"messages", JSON_COLUMN(block, blocks, block->messages)},
                {"bytes", JSON_COLUMN(block, blocks, block->bytes)});
    free(blocks.items);
    return json;
}

static json_t *routine_json(const struct run *run, const struct totals *totals,
                            const struct mpi_routine *routine)
{
    const struct event *sizes = &routine->sizes;
    const struct region_total *total = totals_find(totals, routine->region);
    return JSON_OF(
        {"region", json_integer(routine->region)},
        {"class", json_text(mpi_class_name(routine->class))}, {"flags", json_integer(total->flags)},
        {"calls", json_figure(routine->calls)},
        {"exclusive", JSON_BY_METRIC(m, run, json_figure(total->metrics[m].exclusive.total))},
        {"inclusive", JSON_BY_METRIC(m, run, json_figure(total->metrics[m].inclusive.total))},
        {"sizes",
         !sizes->count
             ? NULL
             : JSON_OF({"min", json_figure(sizes->min)}, {"mean", json_figure(event_mean(sizes))},
                       {"max", json_figure(sizes->max)}, {"sum", json_figure(sizes->sum)})});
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
    return JSON_OF({"wall", json_figure(usage->wall)},
                   {"time", json_figure(usage->all.time - usage->start_and_end)},
                   {"waiting", json_figure(usage->waiting)},
                   {"messages", json_figure(usage->messages)},
                   {"bytes", json_figure(usage->classes[MPI_CLASS_POINT_TO_POINT].bytes)});
}

static json_t *ranks_json(const struct mpi_summary *mpi)
{
    return JSON_OF(
        {"rank", JSON_COLUMN(rank, mpi->ranks, process_node(rank->process))},
        {"time", JSON_COLUMN(rank, mpi->ranks, rank->usage.all.time - rank->usage.start_and_end)},
        {"waiting", JSON_COLUMN(rank, mpi->ranks, rank->usage.waiting)},
        {"messages", JSON_COLUMN(rank, mpi->ranks, rank->usage.messages)},
        {"bytes",
         JSON_COLUMN(rank, mpi->ranks, rank->usage.classes[MPI_CLASS_POINT_TO_POINT].bytes)});
}

static json_t *scope_json(struct page *page, const struct page_scope *scope)
{
    struct run *run = page->run;
    struct mpi_summary mpi = mpi_summary_of(run, &scope->threads);
    json_t *json = NULL;
    if (mpi.ranks.count) {
        struct totals own = scope->is_all ? (struct totals){0} : totals_of(run, &scope->threads);
        const struct totals *totals = scope->is_all ? &page->totals : &own;
        json = JSON_OF(
            {"total", usage_json(&mpi.total)}, {"knows_waiting", json_boolean(mpi.knows_waiting)},
            {"waiting_is_measured", json_boolean(mpi.waiting_is_measured)},
            {"routines", JSON_EACH(routine, mpi.routines, routine_json(run, totals, routine))},
            {"waits",
             JSON_TABLE(wait, mpi.waits, mpi.waits.count, scope->most_rows, wait_json(wait))},
            {"ranks", scope->is_all ? ranks_json(&mpi) : NULL},
            {"matrix", scope->is_all ? matrix_json(page) : NULL});
        totals_free(&own);
    }
    mpi_summary_free(&mpi);
    return json;
}

static json_t *gather_mpi(struct page *page)
{
    return page_by_process(page, scope_json);
}

static const struct page_section mpi_section = {"mpi", gather_mpi};
REGISTER(page_section, mpi_section);
