/* A run cut down to some of its processes. */
#pragma once

#include "analysis/model/selection.h"

/* Copies the records of the threads' processes, unchanged, into a new run of the same kind.
   Returns how many there are. Exits if the directory already holds a run. */
size_t write_excerpt(const struct run *run, const thread_list *threads, const char *directory);
