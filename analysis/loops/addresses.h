/* Reads from machine code whether an access goes where a prefetcher could not have foreseen. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum address_kind {
    ADDRESS_REGULAR,
    ADDRESS_IRREGULAR, /* made from a value that was loaded, or by halving, masking or choosing */
    ADDRESS_IN_SMALL_TABLE
};

/* Of the instruction that ends at `end`. `code` is `size` bytes around it, and starts with one. */
enum address_kind kind_of_address(const uint8_t *code, size_t size, size_t end);
