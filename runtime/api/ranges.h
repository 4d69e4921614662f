/* Timers that another library pushes and pops, as NVTX, Kokkos, Caliper and ITT do. A pop gives no
   name, and often comes from another routine than its push. */
#pragma once

#include "runtime/api/names.h"

#pragma GCC visibility push(default)

/* NULL when memory has run out, which the functions below accept. */
struct prof_name *profrt_range_timer(enum region_kind kind, const char *name);

/* Each `owner`, which is any address, has a stack of its own on each thread. */
void profrt_push_range(const void *owner, const struct prof_name *timer);
/* False if that stack is empty. */
bool profrt_pop_range(const void *owner);
int profrt_range_depth(const void *owner);

#pragma GCC visibility pop
