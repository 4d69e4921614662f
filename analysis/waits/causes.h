/* Sums the origins of waiting by routine, and judges which of them matter. */
#pragma once

#include "analysis/waits/origins.h"
#include "analysis/waits/result.h"

/* The region that users know a path's own time by: loops, constructs and the calls of libraries
   other than MPI and OpenMP go to the routine that holds them. */
uint32_t routine_of_path(const struct lanes *lanes, uint32_t path);

void list_causes(struct waits *waits, const struct lanes *lanes, const struct origins *origins);
