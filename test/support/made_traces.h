/* Traces that are written by hand, so that their times are exact and their bytes can be anything.
 */
#pragma once

#include "runtime/format/trace_format.h"
#include "test/support/made_records.h"

/* Starts zeroed, and is reused from rank to rank. A tick is a nanosecond. */
struct made_trace {
    struct writer file, records;
    uint64_t last_time;
};

/* A name that begins with MPI_ is MPI's, and any other a routine's. */
void begin_trace(struct made_trace *trace, int rank, const char *const *regions, size_t count);
void put_trace_block(struct made_trace *trace, enum trace_block type, const uint64_t *numbers,
                     size_t count);
void put_trace_record(struct made_trace *trace, uint64_t code, uint64_t time,
                      const uint64_t *operands);
void end_trace_chunk(struct made_trace *trace, bool is_device);

/* Under the name that a process has whose id is the rank, and whose identity is 1 more. */
void save_trace(const struct made_trace *trace, const char *directory, int rank);

/* Ranks in a ring. Each step is `physics`, `dynamics` and a halo exchange. Times are nanoseconds.
 */
struct made_ring {
    int ranks, steps;
    int steps_per_sum;    /* after so many comes an MPI_Allreduce; 0 for never */
    uint64_t delay;       /* in `physics`, on one rank */
    bool delay_moves;     /* to another at each step; else it stays on rank 1 */
    uint64_t jitter;      /* the most that `dynamics` takes beyond its usual time */
    uint64_t transfer;    /* of each exchange and sum */
    uint64_t clock_error; /* by which odd ranks' clocks are ahead */

    /* What simulating it gives. */
    uint64_t run_time, waiting, events;
};

enum {
    RING_WORK = 20000 /* the usual time of each of the two routines */
};

/* Simulates the ring, and writes it as a run with a trace unless `directory` is NULL. */
void make_ring(const char *directory, struct made_ring *ring);
