/* Where the profile goes. A run is a directory under PROF_DIR; a process keeps one file in it,
   which each save replaces atomically. All but the first two functions are async-signal-safe. */
#pragma once

#include "runtime/core/encode.h"

/* Names the run, and warns now if PROF_DIR cannot be written. Creates no run yet. */
void profrt_storage_choose(void);

/* Makes this process part of the run whose profrt_run_directory another process gave. */
void profrt_storage_join(const char *directory);

void profrt_storage_forked(void);

/* Before exec, leaves a note by which the new program, if it is measured, joins this run.
   With false, takes the note back. */
void profrt_storage_hand_over(bool leaving);

/* The run's absolute path. */
const char *profrt_run_directory(void);

/* Creates the run's directory if need be. False, with errno set, if it cannot. */
bool profrt_make_run_directory(void);

/* Deletes this process's own file, once its record is safe in the job's. */
void profrt_storage_remove_own_file(void);

/* Records the process as it stands. Nothing replaces a final record but another final one. */
void profrt_save(enum process_state state, int detail);

/* If set, profrt_save offers each record here first, and writes the process's own file only when
   this returns false. It is as restricted as a part's `encode`. A fork clears it. */
extern bool (*_Atomic profrt_job_saver)(enum process_state state, int detail);

/* When the snapshot after one at `now` is due, in nanoseconds of CLOCK_MONOTONIC. */
int64_t profrt_next_snapshot(int64_t now);
