/* Under mpiexec or srun each rank has a launcher of its own. They agree on one run, and on who
   reports it. Nobody waits for another to come. */
#pragma once

#include "runtime/format/job_link.h"

struct meeting {
    const char *run_name;
    struct launched_rank place;
    struct job_link link; /* empty if there is nobody to meet, or no way to */
    unsigned round;       /* how many times this rank has used `prof run` in this job */
};

/* Replaces `run_name` with that of the first to come, or with PROF_RUN. */
void meeting_join(struct meeting *meeting, const char *directory);

/* True for one launcher: the last to leave or, if that cannot be known, that of rank 0. */
bool meeting_leave(struct meeting *meeting);
