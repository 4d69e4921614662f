/* Finds the counting run that goes with a timed run, and the reverse. */
#pragma once

#include "analysis/model/run.h"

/* The directory that holds the run. The caller frees it. */
char *directory_of_run(const struct run *run);

/* The newest run beside this one of the same build, command and ranks that is a counting run if
   this one is not, and the reverse; NULL if there is none. The caller frees it. */
struct run *find_partner(const struct run *run);

/* Likewise, the newest run of a --prof-dependences build of the same sources, with any input. */
struct run *find_watched_partner(const struct run *run);

/* For such a run, the newest of another build of them that had the same arguments. */
struct run *find_timed_partner(const struct run *watched);
