/* A stack overflow leaves no room for a handler, so each thread gets a signal stack of the
   runtime's, for as long as it has none of its own. The program never sees it. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* Is it the calling thread's? */
bool profrt_is_own_signal_stack(const stack_t *stack);
