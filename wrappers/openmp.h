#pragma once

#include "wrappers/command.h"

/* For a link, just before the runtime: what measuring OpenMP constructs needs. */
void add_openmp_libraries(word_list *words, const struct command *command);
