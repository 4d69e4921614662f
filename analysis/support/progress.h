/* Shows how far long work has got, on stderr, if that is a terminal and the work takes a while. */
#pragma once

#include <stddef.h>

/* Cheap enough for each step of a loop. */
void progress_show(const char *work, size_t done, size_t total);

/* Clears the line. Call it before printing anything else. */
void progress_end(void);
