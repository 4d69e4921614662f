/* Ranks that have not started MPI, or never will, do not know each other. Each leaves its snapshot
   in a spool in the node's memory, and a moment later one of them moves all that are there to one
   file in the run. So the shared file system works for each node, not each rank, and the spool is
   gone in between. Async-signal-safe; call these while saving is locked. */
#pragma once

#include <stdbool.h>

/* False if the process has to write a file of its own. */
bool profrt_spool_snapshot(void);

/* Moves the spool to the run if this process has a snapshot in it, and the other ranks have had
   time to add theirs or it cannot wait. */
void profrt_flush_spool(bool can_wait);

/* Once the ranks share other files. */
void profrt_remove_early_snapshots(void);

void profrt_early_snapshots_forked(void);
