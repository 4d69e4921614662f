/* How every JSON document names the parts of a run. */
#pragma once

#include "analysis/json/values.h"
#include "analysis/model/run.h"

/* {name, kind, file, line} */
json_t *region_json(const struct region *region);

/* With its name as in the source, and a "label" if it is shown under another. */
json_t *source_region_json(const struct run *run, uint32_t region);

/* The same with `id`, the region's number in the run; null for NONE. */
json_t *run_region_json(const struct run *run, uint32_t region);

/* {rank, pid, thread}; rank is 0 outside an MPI job, as in the CSV export. */
json_t *thread_json(const struct thread *thread);

/* {path, command, ranks, processes, threads, wall_seconds, state, exit_status} */
json_t *run_json(const struct run *run);

/* A process's facts, its job's included, by name. */
json_t *facts_json(const struct process *process);
