/* Who sends to whom: the matrix in blocks, and the heaviest pairs of ranks. */

#include "analysis/analyses/mpi_matrix.h"
#include "analysis/html/page.h"

enum {
    MOST_BLOCKS = 256, /* on a side of the matrix */
    MOST_PAIRS = 1000
};

static json_t *cells_json(const mpi_matrix *cells)
{
    return JSON_OF({"from", JSON_COLUMN(cell, *cells, cell->from)},
                   {"to", JSON_COLUMN(cell, *cells, cell->to)},
                   {"messages", JSON_COLUMN(cell, *cells, cell->messages)},
                   {"bytes", JSON_COLUMN(cell, *cells, cell->bytes)});
}

static json_t *gather_matrix(struct page *page)
{
    int group = (int)group_size((size_t)page->run->ranks, MOST_BLOCKS);
    mpi_matrix blocks = mpi_matrix_in_blocks(page->run, group);
    if (!blocks.count)
        return NULL;
    if (group > 1)
        page_note(
            page, "mpi",
            format_text("Each cell of the matrix sums %d senders by %d receivers.", group, group));
    struct mpi_traffic traffic = mpi_traffic_of(page->run, &page->all.survey.threads, MOST_PAIRS);
    json_t *json = JSON_ADD(cells_json(&blocks), {"group", json_integer(group)},
                            {"pairs", cells_json(&traffic.heaviest)},
                            {"pair_count", json_figure((double)traffic.pair_count)});
    free(traffic.heaviest.items);
    free(blocks.items);
    return json;
}

static const struct page_section matrix_section = {"matrix", .gather = gather_matrix};
REGISTER(page_section, matrix_section);
