#pragma once

#include <stdbool.h>

/* Asks the kernel, and not prof, so that a broken feature cannot become a skipped test. */
bool can_count_software_events(void);
