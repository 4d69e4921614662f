/* Loops that a compiler unrolls whole, such as those over the parts of a small vector. */
#pragma once

#include "instrumentor/c/unit.h"
#include "instrumentor/trivial.h"

/* Both are empty for any other loop. */
struct short_loop {
    unsigned trips; /* if they are known, and few */
    char *bound;    /* if they are a constant that differs between a template's instances: as C++ */
};

/* `loop` is a `for` of either kind in the routine. */
struct short_loop measure_loop(const struct unit *unit, const struct routine *routine,
                               CXCursor loop);

/* Is it an instance of a template, or a member of one, with an argument above the most trips? */
bool is_large_instance(CXCursor callee);
