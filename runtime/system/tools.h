/* Other tools that may be watching the process, which the runtime must not confuse. */
#pragma once

#include <stdbool.h>

bool profrt_has_sanitizer(void);
bool profrt_is_under_valgrind(void);

/* By a debugger, strace or the like, each of which stops at every signal. */
bool profrt_is_traced(void);
