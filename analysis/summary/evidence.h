/* From a region or a thread to the routine that the summary should name. */
#pragma once

#include "analysis/analyses/survey.h"

bool is_users_routine(const struct run *run, uint32_t region);

/* The user's routine that a node is, or lies in; NONE if there is none. */
uint32_t routine_around(const struct run *run, const struct profile *profile, uint32_t node);

/* The one of those under which a thread spent most in a region. */
uint32_t routine_using(const struct survey *survey, const struct thread *thread, uint32_t region);

/* The thread's own work with the most exclusive time; NONE if there is none. */
uint32_t hottest_region(const struct survey *survey, const struct thread *thread);
