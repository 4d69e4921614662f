/* Carries out a command with probes. The plain compile has the last word on messages and status. */
#pragma once

#include "wrappers/command.h"

int build(struct command *command);
