/* A fatal signal's stack, with Python's frames in it. */
#pragma once

/* While the runtime starts, after stacks_start. */
void crash_start(void);
