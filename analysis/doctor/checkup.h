/* One thing that prof doctor tries on this machine. */
#pragma once

#include <stdbool.h>

#include "analysis/support/registry.h"

struct diagnosis {
    bool works;
    char *detail; /* allocated: what was found, or why not and what to do */
};

struct checkup {
    const char *subject;
    struct diagnosis (*examine)(void);
};
DECLARE_REGISTRY(checkup);
