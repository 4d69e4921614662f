/* Carries out a command with probes. Messages and exit status are those of the plain command. */
#pragma once

#include "wrappers/command/command.h"

int build(const struct command *command);
