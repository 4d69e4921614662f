/* pprof --matrix: who sends how much to whom. The figures are exact, for comparing with a model. */
#include "analysis/analyses/mpi_matrix.h"
#include "analysis/views/view.h"

enum {
    MOST_COLUMNS = 16
};

static void print_grid(const mpi_matrix *matrix, int ranks, bool of_bytes)
{
    uint64_t grid[MOST_COLUMNS][MOST_COLUMNS] = {0};
    bool has_cell[MOST_COLUMNS][MOST_COLUMNS] = {0};
    int width = 3;
    FOR_EACH (cell, *matrix) {
        grid[cell->from][cell->to] = of_bytes ? cell->bytes : cell->messages;
        has_cell[cell->from][cell->to] = true;
        int length = (int)strlen(with_commas((double)grid[cell->from][cell->to]).text);
        width = length > width ? length : width;
    }
    printf("\n%s from each row's rank to each column's:\n%7s", of_bytes ? "BYTES" : "MESSAGES", "");
    for (int to = 0; to < ranks; to++)
        printf("  %*d", width, to);
    for (int from = 0; from < ranks; from++) {
        printf("\n%7d", from);
        for (int to = 0; to < ranks; to++)
            printf("  %*s", width,
                   has_cell[from][to] ? with_commas((double)grid[from][to]).text : ".");
    }
    putchar('\n');
}

static void print_pairs(const struct mpi_traffic *traffic, size_t limit)
{
    printf("\nPAIRS of ranks, by bytes:\n%7s %7s %15s %20s %10s\n", "From", "To", "Messages",
           "Bytes", "Mean size");
    FOR_EACH (cell, FIRST_OF(traffic->heaviest, limit)) {
        printf("%7d %7d %15s %20s %10s\n", cell->from, cell->to,
               with_commas((double)cell->messages).text, with_commas((double)cell->bytes).text,
               as_bytes((double)cell->bytes / (double)cell->messages).text);
    }
    print_left_out(limit, traffic->pair_count);
}

static void print_matrix(const struct report *report, const char *value)
{
    (void)value;
    int ranks = report->run->ranks;
    bool has_grid = ranks <= MOST_COLUMNS;
    struct mpi_traffic traffic =
        mpi_traffic_of(report->run, &report->threads, has_grid ? SIZE_MAX : report->row_limit);
    double pairs = (double)traffic.pair_count;
    printf("%s point-to-point or one-sided message%s, of %s bytes in all, between %s pair%s of "
           "ranks.\n",
           with_commas(traffic.messages).text, plural(traffic.messages),
           with_commas(traffic.bytes).text, with_commas(pairs).text, plural(pairs));
    if (traffic.pair_count && has_grid) {
        print_grid(&traffic.heaviest, ranks, true);
        print_grid(&traffic.heaviest, ranks, false);
    }
    if (traffic.pair_count)
        print_pairs(&traffic, report->row_limit);
    free(traffic.heaviest.items);
}

static const struct view matrix_view = {"matrix", NULL, "messages and bytes between MPI ranks",
                                        print_matrix, .follows_metric = false};
REGISTER(view, matrix_view);
