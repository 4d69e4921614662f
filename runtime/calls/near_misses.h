/* Names that a pattern which matched nothing may have meant. */
#pragma once

#include <stddef.h>

#include "runtime/record/call_patterns.h"

/* Writes a few, separated by commas, from the libraries that are loaded; or "". Returns `text`. */
char *find_near_misses(char *text, size_t capacity, const struct call_pattern *pattern);
