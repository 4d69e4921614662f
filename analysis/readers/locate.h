/* Finds runs. */
#pragma once

#include "analysis/readers/open.h"

typedef text_list path_list;

/* PROF_DIR, or its default. */
const char *runs_directory(void);

/* The runs in a directory, oldest first. */
path_list list_runs(const char *directory);

/* The path that a RUN argument, which may be NULL, stands for: a path, or else the label, the name
 * or the number of a run in PROF_DIR. Exits with the cause if none. */
char *locate_run(const char *argument);

/* NULL if the path is not one run of any kind. */
const struct reader *reader_for(const char *path);
