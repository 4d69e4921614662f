/* From a bytecode instruction to its line, by a code object's table. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* How far below the function's first line the instruction is that begins `offset` bytes into it.
   One that has no line gets that of the last before it. Any table is safe to give. */
int64_t line_in_table(unsigned version, const uint8_t *table, size_t size, int64_t offset);
