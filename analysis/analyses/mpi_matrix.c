#include "analysis/analyses/mpi.h"

static void add_cells(mpi_matrix *matrix, const struct process *process, int ranks)
{
    const struct section *section = process_section(process, SECTION_MPI_PEERS, NULL);
    if (!section || process->rank < 0 || process->rank >= ranks)
        return;
    for (struct cursor in = section->content; cursor_left(&in);) {
        uint64_t peer_and_direction = cursor_index(&in, 2 * (uint64_t)ranks);
        int peer = (int)(peer_and_direction >> 1);
        bool is_fetched = peer_and_direction & 1;
        struct mpi_cell cell = {.from = is_fetched ? peer : process->rank,
                                .to = is_fetched ? process->rank : peer};
        cell.messages = cursor_number(&in);
        cell.bytes = cursor_number(&in);
        if (!in.failed && cell.messages)
            APPEND(*matrix, cell);
    }
}

static int by_sender_and_receiver(const void *left, const void *right)
{
    const struct mpi_cell *a = left, *b = right;
    return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->to, b->to);
}

mpi_matrix mpi_matrix_of(const struct run *run)
{
    mpi_matrix matrix = {0};
    FOR_EACH (process, run->processes)
        add_cells(&matrix, process, run->ranks);
    SORT(matrix, by_sender_and_receiver);
    size_t kept = 0;
    FOR_EACH (cell, matrix) {
        if (kept && !by_sender_and_receiver(&matrix.items[kept - 1], cell)) {
            matrix.items[kept - 1].messages += cell->messages;
            matrix.items[kept - 1].bytes += cell->bytes;
        } else {
            matrix.items[kept++] = *cell;
        }
    }
    matrix.count = kept;
    return matrix;
}
