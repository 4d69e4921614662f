/* What a link needs for the probes. */
#pragma once

#include "wrappers/command.h"

/* Adds the runtime, if the command links. A program with no probes does not come to depend on it.
 */
void add_runtime(word_list *words, const struct command *command);

bool links_statically(const struct command *command);

/* Adds a word for the linker, in a form that every compiler passes on. */
void add_linker_word(word_list *words, const char *word);
