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
    atomic_bool needs_attention, has_samples;
    atomic_bool is_sealed; /* see profrt_seal */
};

extern struct prof_process profrt_process;

/* Starts the runtime, once. False when called from inside its own start. */
bool profrt_start(void);

/* Saves the last record, once, unless this is a child of vfork. `status` is the exit status. */
void profrt_finish(int status);

/* For a fatal signal. Other threads that then reach exit, or another such signal, wait to die.
   False if this thread had begun to die already. */
bool profrt_begin_dying(void);

/* Is this a process of the runtime's own, with something to record? A child of vfork is not, nor is
   a child of fork that has gone straight on to exec or _exit. */
bool profrt_has_record(void);

/* Does what was put off until a probe runs. */
void profrt_attend_to_process(void);

/* In the child of a fork, made with the runtime's lock held, which this releases. */
void profrt_start_child(void);

/* Ends all measuring, in a sandbox where a system call or a read of the clock may be fatal. */
void profrt_seal(void);
