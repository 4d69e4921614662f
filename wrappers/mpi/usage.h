/* One wrapper stands in for both gfortran and mpif90, which differ in flags such as -O2. The
   command line does not say which it has replaced, so the sources on it decide. */
#pragma once

#include "wrappers/command/command.h"

/* Does a source name mpi.h, mpif.h, the module mpi or anything that starts with MPI_? In Fortran,
   comments and lines that the preprocessor drops do not count. */
bool sources_use_mpi(const struct command *command);
