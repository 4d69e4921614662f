/* Finds the probed routine that a sampled frame stands for. */
#pragma once

#include "analysis/symbols/symbols.h"

struct probed_routines {
    const struct run *run;
    struct index first_by_file, first_by_name;
    uint32_t *next_in_file, *next_of_name; /* by region */
};

struct probed_routines probed_routines_of(const struct run *run);
void probed_routines_free(struct probed_routines *routines);

/* Its region, or NONE. */
uint32_t find_probed_routine(const struct probed_routines *routines,
                             const struct code_frame *frame);

/* Or instances of one template, which a frame does not tell apart. `b` may be NONE. */
bool is_same_routine(const struct run *run, uint32_t a, uint32_t b);

/* Of the name without scope, template arguments or parameters, on which the instrumentors and the
   compilers agree. */
uint64_t bare_name_key(const char *name);
