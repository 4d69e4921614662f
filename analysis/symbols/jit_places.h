/* Names for the code of Java and Julia, which each process's record holds. */
#pragma once

#include "analysis/symbols/code.h"

bool is_jit_module(const char *path);

/* Its routines are slow to name, and all of them are shown as compilation. */
bool is_julia_compiler(const char *path);

bool is_julia_runtime(const char *path);

/* Is it a row for a runtime's own work, which has no row below it for the kernel or for sleep? */
bool is_whole_row(const struct region *region, bool is_asleep);

/* Appends them, outermost first. False, with none, if the record does not name the place. */
bool jit_place_frames(struct run *run, struct code_module module, uint64_t place,
                      frame_list *frames);
