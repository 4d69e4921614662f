/* The compile of a --prof-dependences build: to assembly, through hooks.h, and then to an object.
 */
#pragma once

#include "wrappers/compile/copies.h"

/* What the instrumentors are told of such a build. */
const char *watching_flags(const struct command *command);

/* For a command that compiles one source and does not link. Returns NULL, or why it failed. */
const char *compile_watched(const struct command *command, const struct copies *copies);
