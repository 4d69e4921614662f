/* How Fortran calls C: names, strings and handles. */
#pragma once

#include "runtime/api/names.h"

/* Compilers pass an int or a size_t. The low half is right for both. */
typedef unsigned fortran_length;

/* An INTEGER*8, or two default integers, which need not be aligned as one. */
typedef struct prof_name *fortran_handle __attribute__((aligned(4)));

#define TEXT(name) const char *name, fortran_length name##_length

/* Defines the symbol with one trailing underscore, and with the two of -fsecond-underscore. */
#define SUBROUTINE(name, ...)             \
    static void body_##name(__VA_ARGS__); \
    SYNONYM(name, name);                  \
    static void body_##name(__VA_ARGS__)

#define SYNONYM(name, original)                                                                 \
    API_FUNCTION __typeof__(body_##original) name##_ __attribute__((alias("body_" #original))), \
        name##__ __attribute__((alias("body_" #original)))

/* Without its padding of blanks, or a terminator that was added for C's sake. */
API_INLINE struct name_text fortran_text(const char *bytes, size_t length)
{
    while (length >= 8 && word_at(bytes + length - 8, 8) == 0x2020202020202020U)
        length -= 8;
    while (length && !(bytes[length - 1] & ~' '))
        length--;
    return (struct name_text){bytes, length};
}
