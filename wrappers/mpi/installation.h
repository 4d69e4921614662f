/* Running mpicc would slow every compile, so what it adds was noted when prof was built. Here that
   is added in ways that do nothing to a program without MPI: a directory that is searched last, and
   libraries that are linked only if needed. */
#pragma once

#include "wrappers/command/command.h"

/* The wrapper's counterpart among mpicc and its siblings; "" if configure found none. */
const char *configured_mpi_compiler(const struct command *command);

/* The words that it would run; none if that MPI is not on this machine. */
word_list shown_words(enum wrapper wrapper, bool statically);

/* The real compiler, if it is one that adds its own MPI; else NULL. */
const char *mpi_compiler(const struct command *command);

bool holds(const char *directory, const char *name);
