/* Finds a running job, and has it save its records. */
#pragma once

#include "analysis/model/run.h"

struct answer {
    char *path;
    uint64_t request; /* 0 if nothing answered, so the run holds the last state */
    char *problem;    /* why the job could not be asked, as a sentence; or NULL */
};

/* `argument` is a RUN, or NULL. Of a directory of runs, it takes the newest that answers, or else
   the newest. Exits if there is none. */
struct answer find_and_ask(const char *argument);

/* Asks the same run again. */
void ask_again(struct answer *answer);

/* The latest request that the process had seen when it made its record; 0 for none. */
uint64_t request_seen_by(const struct process *process);
