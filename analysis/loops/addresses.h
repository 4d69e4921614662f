/* Reads from machine code whether an access goes where a prefetcher could not have foreseen. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Is the address of the instruction that ends at `end` made from a value that was loaded, or by
   halving, masking or choosing? `code` is `size` bytes around it, and starts with an instruction.
 */
bool has_irregular_address(const uint8_t *code, size_t size, size_t end);
