/* Two ways to enter and leave the chosen functions. As in cProfile, each resumption of a generator
   is a call. Neither uses sys.setprofile, which slows every instruction and which the program may
   want for itself. The caller holds the interpreter's lock. */
#pragma once

#include <stdbool.h>

/* Up to 3.11: stands in for the function that evaluates a frame. */
bool evaluator_start(void);

/* From 3.12 on, where that would lower the limit on recursion: sys.monitoring. False, perhaps with
   an exception set, if it refuses. */
bool monitor_start(void);
