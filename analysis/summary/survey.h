/* The evidence that the summary's sections and finders share, gathered in one pass. */
#pragma once

#include "analysis/analyses/activity.h"
#include "analysis/analyses/io.h"
#include "analysis/analyses/memory.h"
#include "analysis/analyses/mpi.h"
#include "analysis/analyses/threading.h"
#include "analysis/analyses/totals.h"

typedef LIST_OF(struct thread_activity) activity_list;

struct survey {
    struct run *run;
    thread_list threads; /* of an MPI job, only the ranks'; none that is dormant */
    struct totals totals;
    struct mpi_summary mpi;
    struct threading threading;
    struct memory_use memory;
    struct io_use io;

    activity_list workers; /* the threads that did the work, in order */
    /* Those that should have equal work: each rank's first thread, or else the workers of the
       busiest process. */
    activity_list peers;
    const struct thread_activity
        *slowest;   /* the peer with the most useful time; NULL without any */
    double span;    /* the longest peer's time, less MPI's start and end */
    double starved; /* the part of the time that first threads could run but had no CPU */
};

struct survey survey_of(struct run *run);
void survey_free(struct survey *survey);

/* The time that a thread neither ran nor spent in anything measured: known from samples, or for a
   process of one thread. */
double blocked_time(const struct thread_activity *activity);

/* A thread's share of the time that its process spent in the kernel, less all that MPI and waits
   could account for. */
double kernel_time(const struct survey *survey, const struct thread_activity *activity);

/* Where I/O was not tracked: the most of the kernel's and the blocked time that the process's
   reads and writes could account for. */
double untracked_io_time(const struct survey *survey, const struct thread_activity *activity);

/* The user's routine that a node is, or lies in; NONE if there is none. */
uint32_t routine_around(const struct run *run, const struct profile *profile, uint32_t node);

/* The one of those under which a thread spent most in a region. */
uint32_t routine_using(const struct survey *survey, const struct thread *thread, uint32_t region);

/* The thread's own work with the most exclusive time; NONE if there is none. */
uint32_t hottest_region(const struct survey *survey, const struct thread *thread);
