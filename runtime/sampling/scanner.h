/* What interrupts cannot do, and the watcher does: it samples threads that are asleep in the kernel
   without waking them, sets how often the others are interrupted, and finds those with no record.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void scanner_set_rate(double rate);
void scanner_forked(void);

/* Returns the nanoseconds until the next. Only `wants_detail` looks for threads with no record. */
int64_t scanner_scan(bool wants_detail);

bool scanner_sees_blocking(void);
