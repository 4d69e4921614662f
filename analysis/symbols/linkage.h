/* Calls from one binary to another, which go through the linker's tables. */
#pragma once

#include <gelf.h>
#include <stdint.h>

/* The linker's name of the function that a call imports; NULL if it is any other instruction.
   `end` is the offset that follows the call. */
const char *imported_callee(Elf *elf, uint64_t end);
