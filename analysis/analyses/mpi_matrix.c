#include "analysis/analyses/mpi_matrix.h"

#include "runtime/format/mpi_sections.h"

/* A matrix that is being added up. */
struct sums {
    mpi_matrix cells;
    struct index by_pair;
};

static void add_cell(struct sums *sums, struct mpi_cell cell)
{
    uint32_t at =
        index_add(&sums->by_pair, (uint64_t)cell.from << 32 | (uint64_t)cell.to, sums->cells.count);
    if (at >= sums->cells.count) {
        APPEND(sums->cells, cell);
    } else {
        sums->cells.items[at].messages += cell.messages;
        sums->cells.items[at].bytes += cell.bytes;
    }
}

static struct cursor peers_of(const struct run *run, const struct process *process)
{
    return process->rank >= 0 && process->rank < run->ranks
               ? process_content(process, SECTION_MPI_PEERS)
               : cursor_over("", 0);
}

/* False at the end, and at damage. */
static bool read_cell(struct cursor *in, const struct run *run, int rank, struct mpi_cell *cell)
{
    while (cursor_left(in)) {
        uint64_t peer_and_direction = cursor_index(in, 2 * (uint64_t)run->ranks);
        int peer = (int)(peer_and_direction >> 1);
        bool is_fetched = peer_and_direction & 1;
        *cell = (struct mpi_cell){.from = is_fetched ? peer : rank, .to = is_fetched ? rank : peer};
        cell->messages = cursor_number(in);
        cell->bytes = cursor_number(in);
        if (!in->failed && cell->messages)
            return true;
    }
    return false;
}

mpi_matrix mpi_matrix_in_blocks(const struct run *run, int group)
{
    struct sums blocks = {0};
    struct mpi_cell cell;
    FOR_EACH (process, run->processes) {
        for (struct cursor in = peers_of(run, process);
             read_cell(&in, run, process->rank, &cell);) {
            cell.from /= group;
            cell.to /= group;
            add_cell(&blocks, cell);
        }
    }
    index_free(&blocks.by_pair);
    return blocks.cells;
}

static int by_sender(const void *left, const void *right)
{
    return COMPARE(((const struct mpi_cell *)left)->from, ((const struct mpi_cell *)right)->from);
}

/* Data that was fetched is in the receiver's record, and so out of the senders' order. */
static mpi_matrix fetched_cells(const struct run *run)
{
    mpi_matrix fetched = {0};
    struct mpi_cell cell;
    FOR_EACH (process, run->processes)
        for (struct cursor in = peers_of(run, process); read_cell(&in, run, process->rank, &cell);)
            if (cell.from != process->rank)
                APPEND(fetched, cell);
    SORT(fetched, by_sender);
    return fetched;
}

struct ranking {
    struct mpi_traffic traffic;
    struct index chosen; /* ranks */
    size_t most;
    bool is_full; /* the first `most` are in order, and the last of them is the one to beat */
};

static int by_falling_bytes(const void *left, const void *right)
{
    const struct mpi_cell *a = left, *b = right;
    return COMPARE(b->bytes, a->bytes) ?: COMPARE(a->from, b->from) ?: COMPARE(a->to, b->to);
}

static void keep_heaviest(struct ranking *ranking)
{
    mpi_matrix *heaviest = &ranking->traffic.heaviest;
    SORT(*heaviest, by_falling_bytes);
    ranking->is_full = heaviest->count >= ranking->most;
    heaviest->count = FIRST_OF(*heaviest, ranking->most).count;
}

/* Takes pairs that are complete, and empties `rows`. */
static void rank_pairs(struct ranking *ranking, struct sums *rows)
{
    struct mpi_traffic *traffic = &ranking->traffic;
    FOR_EACH (cell, rows->cells) {
        if (index_find(&ranking->chosen, (uint64_t)cell->from) == NONE &&
            index_find(&ranking->chosen, (uint64_t)cell->to) == NONE)
            continue;
        traffic->messages += (double)cell->messages;
        traffic->bytes += (double)cell->bytes;
        traffic->pair_count++;
        if (!ranking->is_full ||
            by_falling_bytes(cell, &traffic->heaviest.items[ranking->most - 1]) < 0)
            APPEND(traffic->heaviest, *cell);
        if (traffic->heaviest.count / 2 >= ranking->most)
            keep_heaviest(ranking);
    }
    rows->cells.count = 0;
    index_free(&rows->by_pair);
}

struct mpi_traffic mpi_traffic_of(const struct run *run, const thread_list *threads, size_t most)
{
    struct ranking ranking = {.most = most};
    FOR_EACH (thread, *threads)
        index_add(&ranking.chosen, (uint64_t)process_node((*thread)->process), 0);
    mpi_matrix fetched = fetched_cells(run);
    struct sums rows = {0};
    struct mpi_cell cell;
    size_t next = 0;
    FOR_EACH (process, run->processes) {
        if (process > run->processes.items && process[-1].rank != process->rank)
            rank_pairs(&ranking, &rows);
        for (; next < fetched.count && fetched.items[next].from <= process->rank; next++)
            add_cell(&rows, fetched.items[next]);
        for (struct cursor in = peers_of(run, process); read_cell(&in, run, process->rank, &cell);)
            if (cell.from == process->rank)
                add_cell(&rows, cell);
    }
    for (; next < fetched.count; next++)
        add_cell(&rows, fetched.items[next]);
    rank_pairs(&ranking, &rows);
    keep_heaviest(&ranking);
    free(rows.cells.items);
    free(fetched.items);
    index_free(&ranking.chosen);
    return ranking.traffic;
}
