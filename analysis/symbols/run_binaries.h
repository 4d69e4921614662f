/* The programs and the libraries that a run's processes had loaded. */
#pragma once

#include "analysis/model/run.h"

struct run_binary {
    const char *path; /* the run owns it */
    bool is_program;
};

typedef LIST_OF(struct run_binary) run_binary_list;

/* Each once, and a program before its libraries. The caller frees `items`. */
run_binary_list run_binaries(struct run *run);
