/* Tells the loops that a compiler unrolls whole, such as those over the parts of a small vector. */
#pragma once

#include "instrumentor/c/unit.h"

/* Of the loop at `offset`. Its trips may depend on the template's instance, or on the caller. */
bool may_be_short(const struct unit *unit, const struct routine *routine, size_t offset);
bool is_surely_short(const struct unit *unit, const struct routine *routine, size_t offset);
