/* The one definition of computing, MPI, I/O and waiting, and of a working thread. doc/summary.md
   gives the same rules to users. */
#pragma once

#include "analysis/model/profile.h"
#include "runtime/format/constructs.h"

/* How one thread's time divides, in seconds. What is in no part is computing. */
struct thread_activity {
    const struct thread *thread;
    double total;
    double mpi, mpi_start, mpi_end;          /* `mpi` leaves out MPI_Init and MPI_Finalize */
    double io;                               /* MPI-IO is in `mpi` */
    double gpu;                              /* on the host, in a device's calls */
    double waiting, waits[WAIT_CAUSE_COUNT]; /* for other threads: in all, and by cause */
    double asleep;                           /* off the CPU anywhere else */
    double behind_mpi; /* a team's thread: idle, and not in `waiting`, while its first thread was in
                          MPI */
    bool has_probes;
    bool is_in_team; /* it took part in an OpenMP construct */
    bool is_worker;  /* set by choose_workers */
};

typedef LIST_OF(struct thread_activity) activity_list;

struct thread_activity activity_of(const struct run *run, const struct thread *thread,
                                   const struct profile *profile);

void add_activity(struct thread_activity *sum, const struct thread_activity *more);

/* Marks the working threads among some of a run's, which are in its order. A team's threads get
   the time of their process's first thread, since they could have worked for all of it. */
void choose_workers(const struct run *run, activity_list *activities);

/* POP's useful time: all that is outside MPI and waits. Others wait for a rank or for a team's
   thread while it sleeps, so that counts too. Any other thread sleeps until it is needed. */
double useful_time(const struct thread_activity *activity);
double computing_time(const struct thread_activity *activity);

/* All that it had nothing to do: in waits, behind MPI and asleep. */
double waiting_time(const struct thread_activity *activity);

/* Do the kernel's counts show it off the CPU for longer than a busy machine could explain? */
bool hardly_ran(const struct thread *thread);

/* A library's helper: it has no probes, and mostly sleeps. */
bool is_dormant(const struct thread_activity *activity);

/* NO_CONSTRUCT for any other region. */
enum construct construct_of(const struct region *region);

/* Why time in the region is waiting; NOT_WAITING if it is not. */
enum wait_cause region_wait_cause(const struct region *region);

/* Such as "locks and critical sections". */
const char *wait_cause_name(enum wait_cause cause);

bool starts_mpi(const struct region *region);
bool ends_mpi(const struct region *region);

/* Is it the user's own computing, not a library's call or a wait? */
bool is_own_work(const struct region *region);
