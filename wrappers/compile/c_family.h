#pragma once

#include "wrappers/compile/copies.h"

/* Adds the source's copy to `copies` and returns NULL, or returns why it could not. */
const char *rewrite_c_family(const struct command *command, const struct argument *source,
                             struct copies *copies);
