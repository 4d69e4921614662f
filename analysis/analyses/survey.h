/* All that analyses need to know of some threads, gathered in one pass. Every output takes its
   figures from here, which is why they agree. */
#pragma once

#include "analysis/analyses/activity.h"
#include "analysis/analyses/io.h"
#include "analysis/analyses/memory.h"
#include "analysis/analyses/mpi.h"
#include "analysis/analyses/threading.h"
#include "analysis/analyses/totals.h"

/* A survey always has the activities, the workers and the whole. The rest is gathered on demand. */
enum survey_part {
    SURVEY_TOTALS = 1,
    SURVEY_PATHS = 2, /* `merged` */
    SURVEY_MPI = 4,   /* `mpi`, and `shares` */
    SURVEY_THREADING = 8,
    SURVEY_RESOURCES = 16,  /* `memory` and `io`, and the paths that they refer to */
    SURVEY_ACTIVITIES = 32, /* nothing more */
    SURVEY_ALL = 63
};

/* The parts of the working threads' time. */
enum bound {
    BOUND_COMPUTE,
    BOUND_MPI,
    BOUND_IO,
    BOUND_THREADS,
    BOUND_BLOCKED,
    BOUND_GPU,
    BOUND_MPI_START, /* never the verdict, since it is not the program's doing */
    BOUND_COUNT
};

struct survey {
    struct run *run;
    thread_list threads; /* the caller's */
    size_t process_count;
    activity_list activities; /* of each of them */
    activity_list workers;
    struct thread_activity whole; /* the workers' sum; every share of time is of its `total` */
    double shares[BOUND_COUNT];   /* NAN if not measured */
    bool is_io_estimated;         /* from the kernel's counts, since it was not tracked */
    /* Some waiting would look like computing, so neither a verdict nor a balance can be given. */
    bool misses_mpi, misses_waits;

    /* Those that should have equal work: each rank's first worker, or else the workers of the
       busiest process. */
    activity_list peers;
    const struct thread_activity *slowest; /* the peer with the most useful time, if any */
    double span;                           /* the longest peer's time, less MPI's start and end */
    double starved;    /* the part of the time that first threads could run but had no CPU */
    double *cpu_times; /* by process: the sum over its threads */

    struct totals totals;
    struct totals bystanders; /* the part of `totals` on threads that are not workers */
    struct profile merged;
    struct mpi_summary mpi;
    struct threading *threading; /* by metric */
    struct memory_use memory;
    struct io_use io;
};

/* `parts` is of enum survey_part. The list of threads must last as long as the survey. */
struct survey survey_of(struct run *run, thread_list threads, unsigned parts);
void survey_free(struct survey *survey);

/* A region's amounts on the working threads, and the whole that they are a share of. */
struct amount working_amount(const struct survey *survey, uint32_t region, size_t metric);
double whole_amount(const struct survey *survey, size_t metric);

struct hot_spot {
    uint32_t region, flags;
    double amount, share; /* exclusive, on the working threads */
    double asleep; /* the part of that time in which they were off the CPU, in their own work */
};

typedef LIST_OF(struct hot_spot) hot_spot_list;

/* The regions of any kind with at least this share, the largest first. The caller frees `items`. */
hot_spot_list hot_spots_of(const struct survey *survey, size_t metric, double least);

/* The seconds of the span that a share of the whole stands for. The whole also holds MPI's start
   and end. */
double time_of_share(const struct survey *survey, double share);

/* A thread's share of the time that its process spent in the kernel, less all that MPI and waits
   could account for. */
double kernel_time(const struct survey *survey, const struct thread_activity *activity);

/* Where I/O was not tracked: the most of the kernel's and the blocked time that the process's
   reads and writes could account for. */
double untracked_io_time(const struct survey *survey, const struct thread_activity *activity);
