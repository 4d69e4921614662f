/* From 3.12 on, os.fork warns if the kernel counts a second thread in the process. So the watcher
   steps aside while that runs. */
#pragma once

/* The caller holds the interpreter's lock. It may leave an exception set. */
void forks_start(void);
