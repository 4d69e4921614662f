/* One wrapper stands in for both gfortran and mpif90, which differ in flags such as -O2. Nothing on
   the command line says which it has replaced, so that is told from the build around it. */
#pragma once

#include "wrappers/command.h"

/* Do the command's own sources use MPI, or has make given the wrapper an MPI compiler's place? */
bool command_is_for_mpi(const struct command *command);

/* Are its Fortran sources parts of an MPI program that lies beside them? This reads those files. */
bool sources_belong_to_mpi_program(const struct command *command);
