/* The processes that a launcher has started to read one trace. */
#pragma once

#include <stdint.h>

/* Zeroed, it is one process alone. */
struct crew {
    int member, size;
    uint64_t job;
};
