/* Times loops and counts their trips. The counter is a local variable, so the loop's body gains one
   addition and no call, and what is inside it still vectorises. */
#pragma once

#include "instrumentor/c/statements.h"

void probe_loops(struct unit *unit, const struct routine *routine,
                 const statement_list *statements);
