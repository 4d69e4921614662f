/* What a link needs for the probes. */
#pragma once

#include "wrappers/command/command.h"

/* Adds the runtime, if the command links. A program with no probes does not come to depend on it.
 */
void add_runtime(word_list *words, const struct command *command);
