/* The watcher thread sees where threads with untimed nodes are, and takes the snapshots. */
#pragma once

#include <stdbool.h>

/* Starts it unless it runs. False if it cannot. Call inside profrt_begin_work. */
bool profrt_watcher_start(void);

/* From now on there are threads to look at. */
void profrt_watcher_look_often(void);

void profrt_watcher_forked(void);
