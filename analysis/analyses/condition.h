/* What a reader must know before trusting a run's figures. */
#pragma once

#include "analysis/analyses/totals.h"

typedef text_list sentence_list;

/* Sentences on how processes ended, missing ranks and metrics, and folded paths; none for a whole,
   healthy run. `totals` may be NULL. */
sentence_list run_condition(const struct run *run, const struct totals *totals);

/* The first of those alone: processes that ended early, and ranks that left nothing. */
sentence_list run_shortfalls(const struct run *run);

/* Puts the first of those on stderr, for a command whose output has no place for it. */
void warn_of_shortfall(const struct run *run);

/* A share of the time, lost to other programs or to measuring, that a reader should be told of. */
#define WORRYING_SHARE 0.1

/* The part of the time in which the processes could have run, but had no CPU. In an MPI job, only
   the ranks count. */
double starved_share(const struct run *run);

/* What the probes cost a thread on average, in seconds. An estimate, from the numbers of calls. */
double measurement_cost(const struct run *run, const struct totals *totals);
