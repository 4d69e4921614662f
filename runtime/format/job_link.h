/* The processes of a job agree on one run through a symbolic link in PROF_DIR/.jobs, whose target
   is the run's name. The first to come makes it, and nobody waits. Each host adds one more link,
   and its other processes only read the two. */
#pragma once

#include "runtime/format/launched_rank.h"
#include "runtime/format/run_name.h"

#define JOBS_DIRECTORY ".jobs"

struct job_link {
    char path[PATH_MAX]; /* empty if there is none */
    bool has_made_any;
};

/* Replaces `name` with the one that was agreed on. `round` parts the runs of one job. */
void format_join_job(struct job_link *link, const char *runs, const struct launched_rank *place,
                     unsigned round, char name[RUN_NAME_SIZE]) LINKED_AS(format_join_job);

/* Removes the job's link and this host's, once no process of the job is still to come. */
void format_remove_job_link(struct job_link *link) LINKED_AS(format_remove_job_link);
