/* A --prof-loops build, which stores in its output what is known of each loop. */
#pragma once

#include "wrappers/command/command.h"

int build_with_loop_records(const struct command *command);
