/* The words of the two compiles: of the user's sources, and of their probed copies. */
#pragma once

#include "wrappers/command.h"

/* The command with no source rewritten. A link has the runtime. */
word_list plain_words(const struct command *command);

/* With each source's replacement. A `silent` one gives no warnings and no dependency files. */
word_list probed_words(const struct command *command, bool silent);

bool writes_to_stdout(const struct command *command);
