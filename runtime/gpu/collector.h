/* A process may be saved from a signal handler or by _exit, where no driver may be called. So a
   thread of its own collects the records that CUPTI or OpenCL still holds, and the saver waits for
   it. */
#pragma once

#include <stdbool.h>

typedef void gpu_collector(bool is_final);

/* Once for each interface. */
void gpu_add_collector(gpu_collector *collect);
void gpu_collectors_forked(void);

/* False if the records did not come within two seconds. Async-signal-safe. */
bool gpu_collect(bool is_final);
