/* Where the profile goes: a run is a directory under PROF_DIR. All but the first two functions are
   async-signal-safe. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* Names the run, and warns now if PROF_DIR cannot be written. Creates no run yet. */
void profrt_choose_run(void);

/* Makes this process part of the run whose profrt_run_directory another process gave. */
void profrt_join_run(const char *directory);

/* Moves the run to a private directory among the temporary files. False if it is there already, or
   there can be none. */
bool profrt_fall_back(void);

/* Before exec, leaves a note by which the new program, if it is measured, joins this run.
   With false, takes the note back. */
void profrt_hand_run_over(bool leaving);

/* The run's absolute path. */
const char *profrt_run_directory(void);

/* The path of `name` in the directory that holds the run. Returns `path`. */
char *profrt_beside_run(char path[PATH_MAX], const char *name);

/* Makes a directory and those above it. False, with errno set, if it cannot. */
bool profrt_make_directories(char *path);

/* Creates the run's directory if need be. False, with errno set, if it cannot. */
bool profrt_make_run_directory(void);

/* Replaces a file of the run atomically, and if `durably` only once the content is on the disk.
   False, with errno set, if it cannot. One thread at a time may call it. */
bool profrt_replace_in_run(const char *path, const void *bytes, size_t size, bool durably);

/* Removes a file, and its run's directory if the process has left that and it is now empty. Empties
   the path, and does nothing with an empty one. */
void profrt_remove_from_run(char *path);
