/* The hooks that the compile driver writes into the assembly of a --prof-dependences build. */
#pragma once

#include <stdint.h>

enum hook_kind {
    HOOK_READ,
    HOOK_WRITE,
    HOOK_MARK,
    /* These come before or after a call, whose arguments they look at. */
    HOOK_UNSEEN,
    HOOK_IO,
    HOOK_STATE,
    HOOK_COPY,
    HOOK_FILL,
    HOOK_COMPARE,
    HOOK_KNOWN, /* in place of its name it has a letter for each argument that is not a float */
    HOOK_ATOMIC_READ,
    HOOK_ATOMIC_WRITE,
    HOOK_ALLOCATING,
    HOOK_ALLOCATING_ELEMENTS, /* the size is the product of two arguments */
    HOOK_ALLOCATING_ALIGNED,  /* it is the second */
    HOOK_REALLOCATING,
    HOOK_ALLOCATED,
};

/* What a known routine does with an argument. Any other letter stands for a plain value. */
enum known_argument {
    WRITES_4_BYTES = '4',
    WRITES_8_BYTES = '8',
    READS_INTEGER = 'i',
    READS_STRING = 's',
    READS_TEXT = 't',  /* whose length is the argument before */
    READS_ARRAY = 'a', /* by gfortran's descriptor, as is the next */
    WRITES_ARRAY = 'A',
};

/* Texts are given by their distance from the hook's own address. */
struct hook {
    _Alignas(16) uint32_t line;
    uint16_t kind, size;
    int32_t file, callee;
};

/* Each routine that has hooks starts with an 8-byte no-op, of which this is the second half. */
#define HOOKED_ROUTINE_MARK 0x666f7270
