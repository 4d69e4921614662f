/* The names by which users know routines, processes, threads and signals. */
#pragma once

#include "analysis/model/run.h"
#include "analysis/model/selection.h"

/* By its whole name, its name without parameters, template arguments or scope, or a shell pattern.
 */
bool region_is_named(const struct region *region, const char *wanted);

/* The caller frees each of these. */

/* "rank 3", "process 1234" or "the program". */
char *process_name(const struct run *run, const struct process *process);

/* "rank 3", "rank 3 thread 1", "thread 1" and so on, as the run needs. */
char *thread_name(const struct run *run, const struct thread *thread);

/* "ranks 0-6, 8", cut short if long. */
char *thread_list_text(const struct run *run, const thread_list *threads);

/* "SIGSEGV (segmentation fault)". */
char *signal_name(int signal);
