/* Carries out a command with probes. The plain compile has the last word on messages and status. */
#pragma once

#include "wrappers/command.h"

int build(struct command *command);

/* The command with no source rewritten. A link has the runtime. */
word_list plain_words(const struct command *command);
