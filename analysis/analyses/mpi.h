/* Where MPI's time and bytes go: by class of routine, by rank and by routine. */
#pragma once

#include "analysis/model/profile.h"
#include "analysis/model/selection.h"
#include "runtime/format/mpi_sections.h"

/* Seconds and bytes, summed over threads. Point-to-point bytes are those sent. */
struct mpi_amounts {
    double time, calls, bytes;
};

struct mpi_usage {

    struct mpi_amounts all, classes[MPI_CLASS_COUNT];
    double start;         /* the time in MPI_Init */
    double start_and_end; /* the time in MPI_Init and MPI_Finalize, a part of MPI_CLASS_OTHER's */
    /* The part of MPI_CLASS_COLLECTIVE's time spent waiting for other ranks; the rest is transfer.
     */
    double waiting;
    double messages, bytes_received; /* point-to-point: the messages sent, and the bytes received */
};

struct mpi_rank {
    const struct process *process;
    struct mpi_usage usage;
};

struct mpi_routine {
    uint32_t region;
    enum mpi_class class;
    double time, calls, waiting;
    uint32_t flags; /* enum figure_flag */
    struct amount amounts[MAX_RUN_METRICS];
    struct event sizes; /* of what it sent, received, read or wrote; `count` is 0 if nothing */
};

/* A blocking collective, as called from one routine. */
struct mpi_wait {
    uint32_t region, caller;
    double calls, time, waiting;
    const struct process *latest; /* the rank that the others waited for; NULL if it is not clear */
};

struct mpi_summary {
    struct mpi_usage total;
    LIST_OF(struct mpi_rank) ranks;          /* that called MPI, in order; empty if none did */
    LIST_OF(struct mpi_routine) routines;    /* by falling time */
    LIST_OF(struct mpi_wait) waits;          /* by falling waiting */
    double messages_by_size[SIZE_BIN_COUNT]; /* point-to-point and one-sided, by size_bin_of */
    bool knows_waiting;       /* false for a foreign profile, or with no collective */
    bool waiting_is_measured; /* by barriers, not estimated from the fastest calls */
    LIST_OF(uint32_t) routine_of_region;
};

/* For a shared pass. Start zeroed, and add a process's threads one after another. */
void mpi_summary_add(struct mpi_summary *summary, const struct run *run,
                     const struct thread *thread, const struct profile *profile);
void mpi_summary_finish(struct mpi_summary *summary);
void mpi_summary_free(struct mpi_summary *summary);

/* NULL if the region is no MPI routine that was called. */
struct mpi_routine *mpi_find_routine(const struct mpi_summary *summary, uint32_t region);

enum mpi_class mpi_class_of(const char *routine);
const char *mpi_class_name(enum mpi_class class); /* such as "point-to-point" */
