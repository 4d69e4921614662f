/* The little of OpenMP 5's tool interface that is used. The standard fixes these values, and gcc
   ships no omp-tools.h. */
#pragma once

#include <stdint.h>

union ompt_data {
    uint64_t value;
    void *pointer;
};

typedef void ompt_function(void);
typedef ompt_function *ompt_lookup(const char *name);
typedef int ompt_set_callback(int event, ompt_function *callback);

struct ompt_tool {
    int (*initialize)(ompt_lookup *lookup, int device, union ompt_data *data);
    void (*finalize)(union ompt_data *data);
    union ompt_data data;
};

typedef struct ompt_tool *ompt_starter(unsigned version, const char *runtime);

enum ompt_event {
    ON_PARALLEL_BEGIN = 3,
    ON_PARALLEL_END = 4,
    ON_TASK_CREATE = 5,
    ON_TASK_SCHEDULE = 6,
    ON_IMPLICIT_TASK = 7,
    ON_SYNC_REGION_WAIT = 16,
    ON_MUTEX_RELEASED = 17,
    ON_WORK = 20,
    ON_MASKED = 21,
    ON_MUTEX_ACQUIRE = 26,
    ON_MUTEX_ACQUIRED = 27,
    ON_NEST_LOCK = 28
};

enum {
    SCOPE_BEGIN = 1,
    TASK_INITIAL = 1,
    TASK_EXPLICIT = 4,
    PARALLEL_LEAGUE = 0x40000000
};

enum ompt_task_status {
    TASK_COMPLETE = 1,
    TASK_YIELD = 2,
    TASK_CANCEL = 3,
    TASK_DETACH = 4,
    TASK_SWITCH = 7
};

enum ompt_work {
    WORK_LOOP = 1,
    WORK_SECTIONS = 2,
    WORK_SINGLE_EXECUTOR = 3,
    WORK_WORKSHARE = 5,
    WORK_LOOP_STATIC = 10,
    WORK_LOOP_OTHER = 13
};

enum ompt_sync {
    SYNC_BARRIER = 1,
    SYNC_BARRIER_IMPLICIT = 2,
    SYNC_BARRIER_EXPLICIT = 3,
    SYNC_TASKWAIT = 5,
    SYNC_TASKGROUP = 6,
    SYNC_BARRIER_IMPLICIT_PARALLEL = 9,
    SYNC_BARRIER_TEAMS = 10
};

enum ompt_mutex {
    MUTEX_CRITICAL = 5,
    MUTEX_ATOMIC = 6,
    MUTEX_ORDERED = 7
};
