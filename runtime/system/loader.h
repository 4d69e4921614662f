/* Loads the optional parts. */
#pragma once

#include <stdbool.h>

/* Loads lib/prof/NAME.so and finds a symbol in it. NULL, with a cause, if it cannot. */
void *profrt_load_symbol(const char *name, const char *symbol, const char **cause);

/* If set, it is called when that has loaded a library. */
extern void (*profrt_after_loading)(void);

extern const bool profrt_is_static;

/* The absolute path of lib/prof/NAME.so, or NULL in a static program. */
const char *profrt_part_path(const char *name);
