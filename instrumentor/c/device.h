/* Code that may be compiled for an accelerator, which has neither the runtime nor its
   thread-local storage. */
#pragma once

#include "instrumentor/c/unit.h"

/* Fills in `device_regions`, and bars the routines that are marked for a device or that device
   code names. */
void bar_device_code(struct unit *unit);

bool is_in_device_region(const struct unit *unit, size_t offset);

/* Bars the routines that are named in the span, and all that they may call. */
void bar_with_callees(const struct unit *unit, struct span names);
