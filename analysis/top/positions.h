/* Where each rank was when its record was made, or each thread outside a job; and where all of them
   had been in the seconds before. */
#pragma once

#include "analysis/sampling/past_samples.h"

/* X(constant, name in JSON) */
#define POSITION_STATES(X)                                                 \
    X(POSITION_COMPUTING, "computing")                                     \
    X(POSITION_ASLEEP, "asleep")                                           \
    X(POSITION_IN_MPI, "in-mpi")                                           \
    X(POSITION_POLLING, "polling") /* in a loop of MPI_Test or the like */ \
    X(POSITION_ENDED, "ended")                                             \
    X(POSITION_SILENT, "silent") /* it has not answered, unlike others */

enum position_state {
#define X(constant, name) constant,
    POSITION_STATES(X)
#undef X
};

/* A message that an MPI call has yet to complete. */
struct awaited {
    int peer, tag; /* -1 for any */
    bool is_sent;
    bool is_untranslated; /* the peer is a rank of the call's communicator, not of the world */
};

struct position {
    const struct thread *thread; /* NULL for a rank that has no record */
    int number;                  /* the rank, or the thread's */
    enum position_state state;
    double seconds; /* for which it has been in its MPI call, or at least asleep or polling */
    call_path path;
    uint64_t key; /* the same for those with the same state and call stack */
    LIST_OF(struct awaited) awaited;
    uint64_t mpi_calls; /* so far, without polls */
    bool is_in_collective;
    int members; /* of that collective's communicator; 0 if unknown */
};

struct recent_spot {
    uint32_t region;
    uint32_t caller; /* the user's routine, for one of a library; or NONE */
    double seconds;
    size_t positions;
    const struct process *last_seen_in;
};

struct positions {
    struct run *run;
    bool are_ranks;
    LIST_OF(struct position) list;
    LIST_OF(struct recent_spot) spots; /* the largest first */
    double sampled;                    /* seconds, in all of them */
};

/* What earlier looks at a run have seen of each rank. Starts zeroed. */
struct progress {
    uint64_t mpi_calls;
    double since; /* its wall time when that count was first seen */
};

typedef LIST_OF(struct progress) progress_list;

/* `request` is that which the records should have answered, or 0. */
struct positions positions_of(struct run *run, uint64_t request, progress_list *progress);
void positions_free(struct positions *positions);
