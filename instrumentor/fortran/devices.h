/* Procedures that are also compiled for an accelerator, where there is no runtime to call. */
#pragma once

#include "instrumentor/fortran/scopes.h"

bool has_device_code(const struct source *source);

/* Sets forbids_calls in those that a directive names, and in those of this source that device code
   calls. The statements must have been sealed. */
void find_device_routines(struct source *source);
