/* Rewrites the x86-64 assembly that a compiler has made for its thread sanitizer. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

struct hook_options {
    bool is_position_independent, is_fortran;
};

/* Cuts up `assembly`. Returns NULL, or why it cannot be done. */
const char *write_hooks(FILE *out, char *assembly, struct hook_options options);
