/* The toolkit's own messages, on a communicator of its own. Waits sleep rather than spin.

   The ranks form a binomial tree, in which a rank's descendants are the ranks that follow it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/core/process.h"

/* For a job in which a plain rank is unlikely but not ruled out. True on all ranks if
   all answer within seconds; else false on those that call it. */
bool profrt_mpi_all_answer(void);

void profrt_mpi_form_team(void);
void profrt_mpi_leave_team(void);

void profrt_mpi_barrier(void);
void profrt_mpi_broadcast(void *bytes, size_t size); /* from rank 0 */
uint64_t profrt_mpi_sum_before(uint64_t own);        /* over the lower ranks */

/* A send returns once it is being received, so that no rank's queue grows with the job. */
void profrt_mpi_send_to(int rank, const void *bytes, size_t size);
size_t profrt_mpi_receive_from(int rank, void *bytes, size_t capacity);

/* Tells the tracer, if there is one, how this rank's clock stands to rank 0's. */
void profrt_mpi_align_clocks(void);

static inline int parent_rank(void)
{
    return profrt_process.rank & (profrt_process.rank - 1);
}

/* The child after `child`; start with this rank. 0 if there is none. */
static inline int next_child(int child)
{
    int64_t rank = profrt_process.rank, step = child == rank ? 1 : 2 * (child - rank);
    return (!rank || step < (rank & -rank)) && rank + step < profrt_process.ranks
               ? (int)(rank + step)
               : 0;
}

#define FOR_EACH_CHILD(child) \
    for (int child = next_child(profrt_process.rank); child; (child) = next_child(child))
