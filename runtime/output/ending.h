/* The last record of a process, however it ends. */
#pragma once

#include <stdbool.h>

/* Saves the last record, once, unless this is a child of vfork. `status` is the exit status. */
void profrt_finish(int status);

/* For a fatal signal. Other threads that then reach exit, or another such signal, wait to die.
   False if this thread had begun to die already. */
bool profrt_begin_dying(void);

void profrt_ending_forked(void);
