/* Finds the run that a user names. */
#pragma once

#include "analysis/readers/reader.h"

/* The path that a RUN argument, which may be NULL, stands for: a path, or else the label, the name
   or the number of a run in PROF_DIR. Exits with the cause if none. */
char *locate_run(const char *argument);
