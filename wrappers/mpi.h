/* Lets the wrappers stand in for mpicc and its siblings. */
#pragma once

#include "wrappers/command.h"

/* Adds to command->added_flags what compiling against MPI needs. */
void add_mpi_flags(struct command *command);

/* For a link, just before the runtime. */
void add_mpi_libraries(word_list *words, const struct command *command);
