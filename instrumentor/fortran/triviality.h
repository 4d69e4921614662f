#pragma once

#include "instrumentor/fortran/scopes.h"

/* Is it small, with no loop, and does it call only its like? Array operations and short loops
   count once for each element. */
bool is_trivial(const struct source *source, struct scope *routine);
