/* A constructor's work begins before its body, and may throw before it gets there. */
#pragma once

#include "instrumentor/c/sites.h"

/* Makes the initialisers that do real work part of the constructor. Returns true if one of them
   counts the call, which the body then must not. `start` and `restart` are the entries that do and
   do not count. */
bool probe_initialisers(struct unit *unit, struct routine *routine, const char *start,
                        const char *restart);

/* The function-try-block of a constructor or destructor cannot be put in a block, so each handler
   enters the routine again. Returns false for any other routine. */
bool probe_handlers(struct unit *unit, const struct routine *routine, const struct site *site);
