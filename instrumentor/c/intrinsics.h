/* gcc 12 takes x86's builtins for calls that may throw. In a C++ routine with a probe's cleanup,
   each is then a way out of its loop, and sums and counts no longer stay in registers. */
#pragma once

#include "instrumentor/c/unit.h"

/* Declares the intrinsics noexcept, if any routine has a cleanup. */
void keep_intrinsics_from_throwing(struct unit *unit);
