/* Where the fatal signal arrived, for the process's record. */
#pragma once

#include <signal.h>

#include "runtime/output/encode.h"

/* Set in a process that has Python. `encode` writes the frames, or is false if it has none. */
extern struct interpreted_crash {
    void (*note)(const void *context);
    bool (*encode)(struct writer *out, bool is_raised_again);
} profrt_interpreted_crash;

bool profrt_is_stack_overflow(const siginfo_t *info, const void *context);

/* Remembers the fault that the program's own handler is about to get. */
void profrt_note_fault(const siginfo_t *info, const void *context);

/* Call in the handler, before saving. */
void profrt_note_crash(const siginfo_t *info, const void *context);

/* If this thread has faulted while walking a damaged stack, gives up the walk and does not return.
 */
void profrt_abandon_stack_walk(void);

void profrt_encode_crash(struct prof_encoding *encoding);
