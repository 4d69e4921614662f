/* A --prof-loops build, which stores in its output what is known of each loop. */
#pragma once

#include "wrappers/command.h"

int build_with_loop_records(struct command *command);
