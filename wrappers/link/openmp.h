/* What measuring OpenMP constructs and threads' waits needs from a build. */
#pragma once

#include "wrappers/command/command.h"

/* Asks for line tables, from which constructs get their places, unless the user chose a -g. */
void add_openmp_flags(word_list *words, const struct command *command);

/* For a link, just before the runtime. `words` starts with the compiler. */
void add_openmp_libraries(word_list *words, const struct command *command);
