/* The registers that lead to a routine's callers. */
#pragma once

#include <stdint.h>

struct call_origin {
    uintptr_t counter, stack, frame, spare;
};
