/* The kinds of intrinsic function that matter to the instrumentor. */
#pragma once

#include "instrumentor/fortran/syntax.h"

/* A few instructions for each element, or fit to be vectorised. */
bool is_cheap_elemental(struct word name);

/* One pass over an array. */
bool is_reduction(struct word name);

/* It does not evaluate its argument. */
bool is_inquiry(struct word name);

static inline bool is_simple_intrinsic(struct word name)
{
    return is_cheap_elemental(name) || is_reduction(name) || is_inquiry(name);
}
