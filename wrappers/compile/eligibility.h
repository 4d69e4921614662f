/* The commands that are passed to the compiler as they are. */
#pragma once

#include "wrappers/command/command.h"

/* If not, it says why: always where the user would expect probes, and else with --prof-verbose. */
bool takes_probes(const struct command *command);
