/* What the core and the parts tell a trace. Each call is made on the thread concerned, and its
   time is that thread's last_ticks, except for `event`. */
#pragma once

#include "runtime/format/sync_format.h"
#include "runtime/record/record.h"
#include "runtime/record/tree.h"

/* A communicator's identity is the same on all of its members. Peers and roots are ranks of
   MPI_COMM_WORLD; a collective without a root has -1. */
struct prof_message {
    uint64_t communicator;
    uint64_t bytes;
    int peer, tag;
    uint64_t order; /* of a receive: counts up as this process posts them, for matching */
};

struct prof_collective {
    uint64_t communicator;
    uint64_t bytes_sent, bytes_received;
    int root;
};

struct prof_tracer {
    /* Timed calls only. After a longjmp, several calls may have been left to reach `caller`. */
    void (*entered)(struct prof_thread *thread, struct prof_node *node, struct prof_node *caller);
    void (*left)(struct prof_thread *thread, struct prof_node *caller);
    void (*moved)(struct prof_thread *thread, struct prof_node *from, struct prof_node *to);
    /* A part has counted a call itself. It begins at the next move; with no move, it took no time.
     */
    void (*counted)(struct prof_thread *thread, struct prof_node *node);
    void (*event)(struct prof_thread *thread, const struct prof_region *name, double value);

    /* `sent` follows the entry of the MPI call; the other two follow its exit. */
    void (*sent)(struct prof_thread *thread, const struct prof_message *message);
    void (*received)(struct prof_thread *thread, const struct prof_message *message);
    void (*collective)(struct prof_thread *thread, const struct prof_collective *collective);
    /* After the call's exit too. */
    void (*synced)(struct prof_thread *thread, const struct sync *sync);
    /* Before a communicator's first use. */
    void (*communicator)(uint64_t identity, const int *world_ranks, int size);
    /* At MPI_Init and MPI_Finalize: at `ticks` here, rank 0's CLOCK_MONOTONIC read this. */
    void (*clock_aligned)(int64_t ticks, int64_t first_rank_nanoseconds);

    /* Work on a device, reported afterwards from any thread, with times in ticks. */
    void (*device_activity)(const struct prof_region *name, uint32_t device, uint32_t stream,
                            int64_t start, int64_t end);

    /* prof_trace_begin and prof_trace_end. */
    void (*set_recording)(bool recording);
};

/* NULL unless the trace part set it when it started. */
extern const struct prof_tracer *profrt_tracer;
