/* The trivial routines that the wrappers left without a probe, as the run's binaries list them. */
#pragma once

#include "analysis/model/run.h"

struct unprobed_routines {
    LIST_OF(struct region) routines; /* by file and line */
    LIST_OF(char *) problems;        /* sentences about binaries that cannot tell */
};

/* The run owns the texts; the caller frees the two lists. */
struct unprobed_routines find_unprobed_routines(struct run *run);
