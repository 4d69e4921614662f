/* Saves the process's record. It keeps one file in its run's directory, which each save replaces
   atomically. Async-signal-safe. */
#pragma once

#include "runtime/output/encode.h"

void profrt_storage_forked(void);

/* Deletes this process's own file, once its record is safe in the job's. */
void profrt_storage_remove_own_file(void);

/* Records the process as it stands. Nothing replaces a final record but another final one. */
void profrt_save(enum process_state state, int detail);

/* For the watcher. A rank's snapshot may reach the run only at a later call of the second. */
void profrt_take_snapshot(void);
void profrt_finish_snapshot(void);

/* If set, profrt_save offers each record here first, and writes the process's own file only when
   this returns false. It is as restricted as a part's `encode`. A fork clears it. */
extern bool (*_Atomic profrt_job_saver)(enum process_state state, int detail);

/* Set in a shell, a launcher or a system tool, whose records the job saver is likely to decline. */
extern bool profrt_leaves_no_record;

/* Before the process gives up root or changes its root directory. Opens its file now, and saves
   through that from then on. */
void profrt_storage_keep_file(void);

/* When the snapshot after one at `now` is due, in nanoseconds of CLOCK_MONOTONIC. */
int64_t profrt_next_snapshot(int64_t now);
