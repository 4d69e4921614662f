/* The Python functions in a run's stacks. */
#pragma once

#include "analysis/symbols/code.h"

bool is_python_module(const char *path);

bool has_python(const struct run *run);

/* Once for a run, before the two below. */
void python_functions_read(struct run *run);

/* For an address in that module. */
struct code_frame python_frame_at(const struct run *run, uint64_t address);

/* Has the function at this address been seen to start that timer or phase? */
bool python_starts_timer(const struct run *run, uint64_t address, uint32_t region);
