/* Tells one of a thread's Python stacks from another without naming its frames, for the trackers,
   which ask at every allocation. */
#pragma once

/* While the runtime starts. */
void stack_keys_start(void);
