/* nvcc separates host code from device code, and gives the host's part to a C++ compiler. With the
   wrapper as that compiler, host code is probed and linked like any other, and device code is not
   touched. */
#pragma once

#include "wrappers/command/command.h"

/* Set for the wrapper that nvcc runs: the toolkit's directory, whose headers are not the user's. */
#define NVCC_DIRECTORY_VARIABLE "PROF_INTERNAL_NVCC_DIRECTORY"

bool is_nvcc(const struct command *command);
int build_with_nvcc(const struct command *command);
