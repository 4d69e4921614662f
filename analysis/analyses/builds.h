/* Which of a run's binaries a source file went into, and how it was compiled. */
#pragma once

#include "analysis/model/run.h"

/* Texts are NULL where nothing tells. */
struct build {
    const char *binary;
    const char *flags; /* the compiler, and those of its flags that shape the code */
};

struct build build_of(struct run *run, const char *file);

/* From 0 to 3, as in -O2; -1 if it is not known. */
int optimisation_level(struct build build);

bool has_flag(struct build build, const char *prefix);

/* The binary that each region was sampled or patched in, or NULL. The caller frees the array. */
const char **sampled_binaries(const struct run *run);
