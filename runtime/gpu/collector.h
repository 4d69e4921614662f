/* A process may be saved from a signal handler or by _exit, where CUPTI must not be called. So a
   thread of its own collects the records that CUPTI still holds, and the saver waits for it. */
#pragma once

#include <stdbool.h>

void gpu_start_collector(void (*collect)(bool is_final));

/* False if the records did not come within two seconds. Async-signal-safe. */
bool gpu_collect(bool is_final);
