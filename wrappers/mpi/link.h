/* Lets the wrappers stand in for mpicc and its siblings in a link. */
#pragma once

#include "wrappers/command/command.h"

/* Changes a link that names MPI's libraries itself, as CMake's do, so that ours come first. */
void interpose_before_mpi(struct command *command);

/* For a link, just before the runtime. */
void add_mpi_libraries(word_list *words, const struct command *command);
