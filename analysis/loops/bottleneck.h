/* Tells what a loop waits for, from a counting run, from PAPI's counts of misses, or from the
   instructions that its samples fell on. */
#pragma once

#include "analysis/loops/report.h"

/* `ceilings` may be NULL. */
void find_bottleneck(struct hot_loop *loop, const struct run *run, const struct ceilings *ceilings);

/* NULL if it is not known. */
const char *bottleneck_name(enum bottleneck bottleneck);
