/* Names for generated code, from the two kinds of file that runtimes write for Linux's perf. */
#pragma once

#include "analysis/model/run.h"

bool is_jit_map(const char *path);

/* NULL if the file is missing, is another process's, or does not cover the address. */
const char *jit_routine(const struct run *run, const char *path, uint64_t address);
