/* Fortran codes often compile with warnings, and a whole second compile to show them is slow. */
#pragma once

#include "wrappers/command.h"

/* For a probed compile that succeeded and left `messages`. If just parsing the original gives the
   very same, shows them and returns true: the plain compile is then not needed. */
bool show_fortran_warnings(const struct command *command, const word_list *plain, int messages);
