/* Time that MPI calls spent waiting for a message that had not been sent yet. */
#pragma once

#include "analysis/trace/trace.h"

/* Times are in seconds, summed over threads. */
struct late_site {
    uint32_t call, caller; /* regions; the caller may be NONE */
    uint64_t waits;
    double waited, longest;
    /* The ranks that caused and that suffered the most of it. The first is -1 in a trace that lacks
     * ranks. */
    int worst_sender, worst_receiver;
    double worst_sender_caused;
};

struct late_rank {
    int rank;
    double caused;
};

struct late_senders {
    uint64_t receives, unpaired; /* nothing is known of a receive whose send is not in the trace */
    double waited;
    double thread_time;              /* of the threads that have messages */
    LIST_OF(struct late_site) sites; /* the costliest first, as are the ranks */
    LIST_OF(struct late_rank) ranks;
};

struct late_senders late_senders_find(struct trace *trace);
void late_senders_free(struct late_senders *late);
