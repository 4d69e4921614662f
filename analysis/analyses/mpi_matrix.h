/* Point-to-point and one-sided traffic between ranks of MPI_COMM_WORLD; collectives are not in it.
   The pairs may be as many as the square of the ranks, so they are never held all at once. */
#pragma once

#include "analysis/model/selection.h"

struct mpi_cell {
    int from, to;
    uint64_t messages, bytes;
};

/* With no empty cell. The caller frees `items`. */
typedef LIST_OF(struct mpi_cell) mpi_matrix;

/* Sums of `group` senders by `group` receivers; `from` and `to` number the groups. */
mpi_matrix mpi_matrix_in_blocks(const struct run *run, int group);

struct mpi_traffic {
    double messages, bytes;
    size_t pair_count;
    mpi_matrix heaviest; /* the most bytes first */
};

/* What the threads' ranks sent or received, with at most `most` of the pairs, which is not 0. */
struct mpi_traffic mpi_traffic_of(const struct run *run, const thread_list *threads, size_t most);
