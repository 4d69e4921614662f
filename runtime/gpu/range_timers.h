/* Part of libprof, because it reaches into the timers' own tables. */
#pragma once

#include "runtime/include/prof.h"

/* A timer that runs until its stop even if the routine that starts it returns first, as a range
   does that a constructor pushes and a destructor pops. */
__attribute__((visibility("default"))) prof_handle profrt_range_timer(const char *name);
