/* How a command links, and how to pass words to its linker. */
#pragma once

#include "wrappers/command/command.h"

bool links_statically(const struct command *command);

/* Adds a word for the linker, in a form that every compiler passes on. */
void add_linker_word(word_list *words, const char *word);
void add_run_path(word_list *words, const char *directory);
