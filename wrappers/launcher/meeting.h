/* Under mpiexec or srun each rank has a launcher of its own. They agree on one run, and on who
   reports it, through the directory of runs, which is all that they share. Nobody ever waits. */
#pragma once

#include <stdbool.h>

struct meeting {
    const char *run_name;
    const char *job; /* a key that all its ranks have; NULL if there is none */
    int rank, ranks; /* 0 and 1 outside a job */
    char *place;     /* NULL if there is nobody to meet, or no way to */
};

/* Replaces `run_name` with that of the first to come, or with PROF_RUN. */
void meeting_join(struct meeting *meeting, const char *directory);

/* True for one launcher: the last to leave or, if they could not meet, that of rank 0. */
bool meeting_leave(const struct meeting *meeting);
