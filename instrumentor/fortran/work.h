/* The work that Fortran code does; see instrumentor/work.h. */
#pragma once

#include "instrumentor/fortran/scopes.h"

/* Sets each routine's `work`, and what it depends on. */
void find_work(struct source *source);
