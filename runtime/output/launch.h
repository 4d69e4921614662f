/* The process's place in a parallel job, as far as that is known without MPI. */
#pragma once

#include "runtime/format/job_link.h"

/* As it was at the start, since MPI libraries change the environment. */
extern struct launched_rank profrt_launch;

/* Sets that, and the process's rank. */
void profrt_read_launch(void);

/* Replaces `name` with that of the job's run, in the directory `runs`. Unless `is_given`, a rank
   agrees on it with the others. A program that an MPI rank has started takes that rank's. */
void profrt_find_run_of_job(const char *runs, char name[NAME_MAX + 1], bool is_given);

/* For a rank that has started MPI, and so met the others. It shows its run to the programs that it
   starts, and clears away what the ranks agreed by, if it made that or `acts_for_host`. */
void profrt_settle_in_run(const char *name, bool acts_for_host);
