#pragma once

#include "wrappers/command/command.h"

/* Adds to command->added_flags what <prof.h>, <TAU.h> and `use prof` need. */
void add_api_flags(struct command *command);
