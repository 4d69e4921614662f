/* Libraries, MPI's above all, start threads that only sleep. Sampling finds them, and they would
   halve every mean. */
#pragma once

#include "analysis/model/run.h"

/* Takes them out of the run, before anything points at its threads. The caller frees the index,
   which has a thread_key for each. */
struct index remove_sleepers(struct run *run);
