#pragma once

#include <stdbool.h>

/* Asks the kernel, and not prof, so that a broken feature cannot become a skipped test. */
bool can_count_software_events(void);

/* NULL if the kernel counts a process's reads and writes, and otherwise a reason to skip. */
const char *lacks_io_counts(void);
