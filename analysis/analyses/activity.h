/* How one thread's time divides between computing, MPI, I/O and waiting for other threads. */
#pragma once

#include "analysis/model/profile.h"
#include "runtime/format/constructs.h"

/* In seconds. */
struct thread_activity {
    const struct thread *thread;
    double total;
    double mpi, mpi_start, mpi_end; /* `mpi` leaves out MPI_Init and MPI_Finalize */
    double io;                      /* MPI-IO is in `mpi` */
    double gpu;                     /* on the host, in CUDA's calls */
    double waiting;
    double attending; /* the part of `waiting` spent on joins and signals, not in competition */
    double asleep;    /* in the kernel, as samples show; it is not part of `waiting` */
    bool has_probes;
    bool is_in_team; /* it took part in an OpenMP construct */
};

struct thread_activity activity_of(const struct run *run, const struct thread *thread,
                                   const struct profile *profile);

/* POP's useful time: all that is outside MPI and waits. */
static inline double useful_time(const struct thread_activity *activity)
{
    double useful = activity->total - activity->mpi - activity->mpi_start - activity->mpi_end -
                    activity->waiting;
    return useful > 0 ? useful : 0;
}

/* A library's helper, known only from samples of it asleep. Analyses leave it out. */
bool is_dormant(const struct thread_activity *activity);

/* False for a thread that mostly waits for others to finish or to call it, and for a device. */
bool is_worker(const struct thread_activity *activity);

/* Why time in the region is waiting; NOT_WAITING if it is not. */
enum wait_cause region_wait_cause(const struct region *region);

bool starts_mpi(const struct region *region);
bool ends_mpi(const struct region *region);

/* Is it the user's own computing, not a library's call or a wait? */
bool is_own_work(const struct region *region);
