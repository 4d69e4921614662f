/* In #pragma unroll, pack and their like, clang expands macros when it compiles, but not when it
   only preprocesses. Their definitions must then stand around the pragma in the copy. */
#pragma once

#include "instrumentor/c/unit.h"

/* Might a pragma use a macro so? This needs only the unit's text and map. */
bool pragmas_need_macros(const struct unit *unit);

/* For a text that was preprocessed with -dD. Blanks its definitions, which would expand code a
   second time, and repeats those that a pragma needs. */
void define_macros_for_pragmas(struct unit *unit);
