/* For a part whose hooks ask who called them. */
#pragma once

#include "runtime/sampling/call_stacks.h"

#pragma GCC visibility push(hidden)

/* From the part's `start`, before its hooks are bound. */
void profrt_follow_callers(void);

#pragma GCC visibility pop
