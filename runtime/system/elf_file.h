/* Reads what the loader leaves in a module's file. Async-signal-safe. */
#pragma once

#include <stddef.h>

/* Maps the section with this name, for good. NULL if there is none. */
const void *profrt_map_section(const char *path, const char *name, size_t *size);
