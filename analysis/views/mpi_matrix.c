/* pprof --matrix: who sends how much to whom. The figures are exact, for comparing with a model. */
#include "analysis/analyses/mpi.h"
#include "analysis/views/view.h"

enum {
    MOST_COLUMNS = 16
};

static int by_falling_bytes(const void *left, const void *right)
{
    const struct mpi_cell *a = left, *b = right;
    return a->bytes != b->bytes ? COMPARE(b->bytes, a->bytes)
           : a->from != b->from ? COMPARE(a->from, b->from)
                                : COMPARE(a->to, b->to);
}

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

static void print_pairs(mpi_matrix *matrix, size_t limit)
{
    SORT(*matrix, by_falling_bytes);
    printf("\nPAIRS of ranks, by bytes:\n%7s %7s %15s %20s %10s\n", "From", "To", "Messages",
           "Bytes", "Mean size");
    for (size_t i = 0; i < matrix->count && i < limit; i++) {
        const struct mpi_cell *cell = &matrix->items[i];
        printf("%7d %7d %15s %20s %10s\n", cell->from, cell->to,
               with_commas((double)cell->messages).text, with_commas((double)cell->bytes).text,
               as_bytes((double)cell->bytes / (double)cell->messages).text);
    }
    print_left_out(limit, matrix->count);
}

/* Keeps what the chosen ranks sent or received. */
static void keep_chosen(mpi_matrix *matrix, const struct report *report)
{
    struct index chosen = {0};
    FOR_EACH (thread, report->threads)
        index_add(&chosen, hash_number(1, (uint64_t)process_node((*thread)->process)), 0);
    size_t kept = 0;
    FOR_EACH (cell, *matrix)
        if (index_find(&chosen, hash_number(1, (uint64_t)cell->from)) != NONE ||
            index_find(&chosen, hash_number(1, (uint64_t)cell->to)) != NONE)
            matrix->items[kept++] = *cell;
    matrix->count = kept;
    index_free(&chosen);
}

static void print_matrix(const struct report *report, const char *value)
{
    (void)value;
    mpi_matrix matrix = mpi_matrix_of(report->run);
    keep_chosen(&matrix, report);
    double messages = 0, bytes = 0;
    FOR_EACH (cell, matrix) {
        messages += (double)cell->messages;
        bytes += (double)cell->bytes;
    }
    printf("%s point-to-point or one-sided message%s, of %s bytes in all, between %s pair%s of "
           "ranks.\n",
           with_commas(messages).text, plural(messages), with_commas(bytes).text,
           with_commas((double)matrix.count).text, plural((double)matrix.count));
    if (matrix.count && report->run->ranks <= MOST_COLUMNS) {
        print_grid(&matrix, report->run->ranks, true);
        print_grid(&matrix, report->run->ranks, false);
    }
    if (matrix.count)
        print_pairs(&matrix, report->row_limit);
    free(matrix.items);
}

static const struct view matrix_view = {"matrix", NULL, "messages and bytes between MPI ranks",
                                        print_matrix};
REGISTER(view, matrix_view);
