/* The life of the measured process: start, fork and exit. */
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
    atomic_bool needs_attention;
};

extern struct prof_process profrt_process;

/* Starts the runtime, once. False when called from inside its own start. */
bool profrt_start(void);

/* Does what was put off until a probe runs. */
void profrt_attend_to_process(void);
