/* C++20 modules. libclang has none of the user's compiled interfaces, so it reads a module unit as
   an ordinary file, and what comes from an import is read by tokens alone. */
#pragma once

#include "instrumentor/c/unit.h"

/* Blanks module declarations, imports and `export` in `code`, and sets `module` and `is_portable`.
 */
void hide_module_syntax(struct unit *unit);
