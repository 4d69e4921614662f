/* Which process this is, and what state its measuring is in. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct prof_process {
    pid_t id, parent_id;
    uint64_t identity; /* tells its records from those of every other process */
    bool forked;
    /* From the launcher's variables until the MPI part knows better; -1 and 0 outside a job. */
    int rank, ranks;
    atomic_bool needs_attention, has_samples;
    _Atomic int watcher; /* the id of that thread */
    atomic_bool has_started;
    atomic_bool is_sealed; /* in a sandbox, where a system call or the clock may be fatal */
};

extern struct prof_process profrt_process;

/* At its start, and again in the child of a fork. */
void profrt_identify_process(void);

/* Is this a process of the runtime's own, with something to record? A child of vfork is not, nor is
   a child of fork that has gone straight on to exec or _exit. */
bool profrt_has_record(void);
