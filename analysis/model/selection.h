/* The threads that an analysis covers. */
#pragma once

#include "analysis/model/run.h"

typedef LIST_OF(const struct thread *) thread_list;

/* The caller frees `items`. */
thread_list all_threads(const struct run *run);
