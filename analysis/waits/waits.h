/* Who causes the waiting, where it is felt, and the critical path.
   doc/internals/waits.md has the method. */
#pragma once

#include "analysis/waits/crew.h"
#include "analysis/waits/result.h"

enum wait_source {
    FROM_LOGS,
    FROM_TRACE,       /* if there is one */
    FROM_QUICK_TRACE, /* if it is whole and takes no more than a second or two */
};

/* Works it out once for each run and source. It may add regions to the run. */
const struct waits *waits_of(struct run *run, enum wait_source source, struct crew crew);

/* The lanes that it reads. */
struct lanes lanes_of(struct run *run, enum wait_source source, struct crew crew);
