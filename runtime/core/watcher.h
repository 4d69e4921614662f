/* The runtime's one thread. It takes the snapshots, and gives the parts their turns to look at the
   program's threads. Call these inside profrt_begin_work. */
#pragma once

#include <stdbool.h>

/* Starts it, unless it runs or has nothing to do. */
void profrt_watcher_start(void);

/* Ends it, and waits until the kernel counts one thread less. False if it was not running. */
bool profrt_watcher_stop(void);

void profrt_watcher_forked(void);
