/* How a routine that the user names is found. */
#pragma once

#include "analysis/model/run.h"

/* By its whole name, its name without parameters or scope, or a shell pattern. */
bool region_is_named(const struct region *region, const char *wanted);
