/* What the analysis of waiting finds. Times are in seconds, and waiting is summed over threads. */
#pragma once

#include "analysis/waits/call_sites.h"
#include "analysis/waits/wait_kinds.h"

/* One routine's delays: on one thread and path, on one process, or anywhere. */
struct cause {
    uint32_t routine;
    double waiting, direct; /* `direct` leaves out the waits that those waits caused */
    double lost;            /* the mean of all threads, with a team idle while its rank waits */
    bool matters;
    bool is_overhead; /* of MPI or OpenMP, which let one go on later than another */

    /* Where most of it comes from. */
    const struct process *process;
    uint32_t thread_number;
    const char *path;
    uint32_t region;              /* at the path's end */
    double of_process, of_thread; /* the waiting that those two cause */
    size_t processes, threads;    /* that have a part worth naming */
};

typedef LIST_OF(struct cause) cause_list;

struct wait_place {
    struct call_place place;
    struct region located;
    enum wait_kind kind;
    double waiting, waits, longest;
    const struct process *awaited; /* for most of it, with the next two */
    uint32_t awaited_thread;
    double for_awaited;
};

struct critical_routine {
    uint32_t routine;
    double seconds;
};

/* A stretch of the critical path, in the trace's nanoseconds. */
struct critical_stretch {
    int64_t start, end;
    uint32_t stream;
};

/* It belongs to its run. Each list has the largest first. */
struct waits {
    bool is_measured, is_traced;
    bool has_threads; /* some process has several lanes */
    double run_time, thread_time, waiting;
    double unexplained;
    double ideal_time; /* the run time if transfers took none; NAN unless every call is known */
    cause_list routines, of_processes, of_paths;
    LIST_OF(struct wait_place) places;
    LIST_OF(struct critical_routine) critical_path;
    LIST_OF(struct critical_stretch) stretches; /* in order of time */
    text_list notes;
};
