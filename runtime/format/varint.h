/* The format's numbers, for hot paths that have made sure of the room. */
#pragma once

#include <stdint.h>

enum {
    LONGEST_VARINT = 10
};

/* Returns the end. It may write one byte past that. */
static inline unsigned char *put_varint(unsigned char *out, uint64_t number)
{
    for (; __builtin_expect(number >= 0x4000, 0); number >>= 7)
        *out++ = (unsigned char)(number | 0x80);
    /* Times take one byte or two at random, so that is decided without a branch. */
    unsigned is_long = number >= 0x80;
    out[0] = (unsigned char)(number | is_long << 7);
    out[1] = (unsigned char)(number >> 7);
    return out + 1 + is_long;
}
