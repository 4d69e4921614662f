/* The cache of translated blocks, and the ways into it. */
#pragma once

#include <stdbool.h>

/* Returns NULL, or why there can be no cache. */
const char *counting_cache_create(void);

/* From its return on, the calling thread runs translated code, as do the threads that it creates.
   Signal handlers run the original code. */
void counting_begin(void);
bool counting_is_active(void);

/* Why some thread had to go back to the original code; NULL if none had to. */
const char *counting_failure(void);
