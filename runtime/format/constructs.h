/* The OpenMP constructs and the waits that a profile names. A region's name is the label, then, if
   it has a place, CONSTRUCT_PLACE_MARK and that place. */
#pragma once

#include "runtime/format/kinds.h"

#define CONSTRUCT_PLACE_MARK " @ "

/* Described in doc/format/openmp.md. */
#define SECTION_OPENMP "openmp"
#define SECTION_OPENMP_NUMBERS "openmp-numbers"

/* X(constant, words in reports) */
#define WAIT_CAUSES(X)                                   \
    X(WAIT_BARRIER, "barriers")                          \
    X(WAIT_LOCK, "locks and critical sections")          \
    X(WAIT_TASKS, "unfinished tasks")                    \
    X(WAIT_FORK, "starting teams")                       \
    X(WAIT_IDLE, "idle between regions")                 \
    X(WAIT_SIGNAL, "condition variables and semaphores") \
    X(WAIT_JOIN, "joining threads")                      \
    X(WAIT_INTERPRETER, "Python's interpreter lock (GIL)")

enum wait_cause {
#define X(constant, words) constant,
    WAIT_CAUSES(X)
#undef X
    WAIT_CAUSE_COUNT,
    NOT_WAITING = WAIT_CAUSE_COUNT
};

/* X(constant, label, cause) */
#define CONSTRUCTS(X)                                             \
    X(OMP_PARALLEL, "omp parallel", NOT_WAITING)                  \
    X(OMP_LOOP, "omp loop", NOT_WAITING)                          \
    X(OMP_SECTIONS, "omp sections", NOT_WAITING)                  \
    X(OMP_SINGLE, "omp single", NOT_WAITING)                      \
    X(OMP_MASKED, "omp masked", NOT_WAITING)                      \
    X(OMP_CRITICAL, "omp critical", NOT_WAITING)                  \
    X(OMP_ORDERED, "omp ordered", NOT_WAITING)                    \
    X(OMP_TASK, "omp task", NOT_WAITING)                          \
    X(OMP_FORK, "omp fork", WAIT_FORK)                            \
    X(OMP_BARRIER, "omp barrier", WAIT_BARRIER)                   \
    X(OMP_IMPLICIT_BARRIER, "omp implicit barrier", WAIT_BARRIER) \
    X(OMP_JOIN_BARRIER, "omp closing barrier", WAIT_BARRIER)      \
    X(OMP_CRITICAL_WAIT, "omp critical wait", WAIT_LOCK)          \
    X(OMP_ORDERED_WAIT, "omp ordered wait", WAIT_LOCK)            \
    X(OMP_LOCK_WAIT, "omp lock wait", WAIT_LOCK)                  \
    X(OMP_ATOMIC_WAIT, "omp atomic wait", WAIT_LOCK)              \
    X(OMP_TASKWAIT, "omp taskwait", WAIT_TASKS)                   \
    X(OMP_TASKGROUP_WAIT, "omp taskgroup wait", WAIT_TASKS)       \
    X(OMP_IDLE, "omp idle", WAIT_IDLE)                            \
    X(THREAD_MUTEX, "mutex wait", WAIT_LOCK)                      \
    X(THREAD_RWLOCK, "rwlock wait", WAIT_LOCK)                    \
    X(THREAD_SPINLOCK, "spinlock wait", WAIT_LOCK)                \
    X(THREAD_CONDITION, "condition wait", WAIT_SIGNAL)            \
    X(THREAD_SEMAPHORE, "semaphore wait", WAIT_SIGNAL)            \
    X(THREAD_BARRIER, "barrier wait", WAIT_BARRIER)               \
    X(THREAD_JOIN, "join wait", WAIT_JOIN)                        \
    X(THREAD_INTERPRETER, "GIL wait", WAIT_INTERPRETER)

enum construct {
#define X(constant, label, cause) constant,
    CONSTRUCTS(X)
#undef X
    CONSTRUCT_COUNT,
    NO_CONSTRUCT = CONSTRUCT_COUNT
};

static inline const char *construct_label(enum construct construct)
{
#define X(constant, label, cause) label,
    static const char *const labels[] = {CONSTRUCTS(X)};
#undef X
    return labels[construct];
}

static inline enum wait_cause construct_cause(enum construct construct)
{
#define X(constant, label, cause) cause,
    static const unsigned char causes[] = {CONSTRUCTS(X) NOT_WAITING};
#undef X
    return (enum wait_cause)causes[construct];
}

static inline enum region_kind construct_kind(enum construct construct)
{
    return construct_cause(construct) == NOT_WAITING ? KIND_OPENMP : KIND_WAIT;
}
