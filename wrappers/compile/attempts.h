/* The ways to give a source its probes, from the best to none. */
#pragma once

#include "wrappers/compile/copies.h"

/* The copies for the first attempt, which is the only one that most files need. */
struct copies rewrite_for_first_attempt(const struct command *command, bool writes_dependencies);

/* After the plain compile has succeeded and given its messages: replaces its output by that of the
   first attempt that works. Returns the exit status. */
int compile_by_attempts(const struct command *command, const struct copies *first);
