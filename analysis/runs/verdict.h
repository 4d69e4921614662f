/* The last lines of `prof run`. */
#pragma once

#include <stdbool.h>

/* Reads the run, which stores the names of its code, and unless `is_quiet` says on stderr what it
   shows and what to type next. `status` is the command's. */
void conclude_run(const char *path, bool is_quiet, int status);
