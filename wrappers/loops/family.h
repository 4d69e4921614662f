/* Whose flags and remarks a compiler has. */
#pragma once

#include "wrappers/command/command.h"

enum family {
    FAMILY_OTHER,
    FAMILY_GNU,
    FAMILY_LLVM
};

/* It runs the compiler to ask. */
enum family family_of(const struct command *command);
