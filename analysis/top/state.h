/* What prof top says of a run at one moment, ready to be shown as text or as JSON. */
#pragma once

#include "analysis/analyses/survey.h"
#include "analysis/tables/table.h"
#include "analysis/top/asking.h"
#include "analysis/top/hang.h"

/* Ranks or threads with the same state and call stack. */
struct position_group {
    LIST_OF(const struct position *) members;
    bool has_culprit;
    char *who;       /* "ranks 0-4, 6" */
    char *doing;     /* "in MPI for 3.2 s" */
    char *waits_for; /* a sentence, or NULL */
};

struct job_state {
    struct run *run;
    bool is_running;
    char *condition; /* "running for 12.3 s" */
    struct positions positions;
    struct hang hang;
    char *verdict;                         /* NULL unless something hangs */
    LIST_OF(struct position_group) groups; /* the culprits' first, then the largest */
    struct result hot_spots;
    struct survey survey; /* of no threads, unless the hot spots are those of the whole run */
};

/* Takes over the run. */
struct job_state job_state_of(struct run *run, const struct answer *answer,
                              progress_list *progress);
void job_state_free(struct job_state *state);
