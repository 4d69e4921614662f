/* Where a run was when a fatal signal ended it. */
#pragma once

#include "analysis/model/run.h"

struct crash_frame {
    const char *routine, *file;
    uint32_t line;      /* 0 if unknown */
    bool is_definition; /* the line is where the routine begins, not where it had got to */
    uint32_t repeats;   /* further frames just like it */
};

struct crash {
    const struct process *process; /* NULL if no signal ended the run */
    const struct thread *thread;   /* NULL if the thread had no record */
    char *description;             /* a sentence: the signal, the rank, the thread and the fault */
    LIST_OF(struct crash_frame) frames; /* innermost first */
    const char *why_no_lines; /* a phrase about the program, if none of its frames has a line */
};

/* Of several processes, a fault is chosen before the requests to stop that it led to. */
struct crash find_crash(struct run *run);
void crash_free(struct crash *crash);
