/* A probe's exit restores its caller, which would cut short a manual timer that the probed code
   had left running, and revive one that it had stopped. Such code gets no probe. */
#pragma once

#include "instrumentor/fortran/scopes.h"

/* Do the statements from `first` up to `end` stop each timer that they start, and no other? */
bool balances_timers(const struct statement *first, const struct statement *end);
