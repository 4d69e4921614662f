/* Before 3.11 a code object knows only its own name, so the classes and functions around it are
   read from the source. Async-signal-safe. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Writes what Python puts before `name` to qualify it, such as "Solver." or "main.<locals>.", for
   the code that starts on `line`. It is empty if the source has no such code there. `source` ends
   with a terminator. */
void scopes_around(const char *source, uint32_t line, const char *name, char *prefix,
                   size_t capacity);
