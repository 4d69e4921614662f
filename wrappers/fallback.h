/* The probed compile that follows the plain one, and the steps down from it when it fails. */
#pragma once

#include "wrappers/command.h"

/* Replaces what the plain compile has made. `failure` is what rewrite_sources returned. */
int build_silently(struct command *command, const char *failure);
