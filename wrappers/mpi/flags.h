/* Lets the wrappers stand in for mpicc and its siblings in a compile. */
#pragma once

#include "wrappers/command/command.h"

/* Adds to command->added_flags what compiling against MPI needs. */
void add_mpi_flags(struct command *command);
