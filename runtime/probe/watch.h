/* How a --prof-dependences build shows the runtime its loops and its accesses. The instrumentors
   write the marks of loops, and the compile driver the hooks, into the compiler's assembly. */
#pragma once

#include <stdint.h>

#include "runtime/format/dependences.h"

/* A loop's plan is a text, spelled as in fortran.h:

       line "," last-line "," depth "," shape "," shape's-line "," uses "," file
       uses := {use_kind operation-digit name ":" line ":" line " "}

   The depth counts only the loops around it that start on the same line. The uses are those that
   the source proves. The variables that it leaves open are named to the runtime as two hexadecimal
   digits of these flags, then the name, then "|". */
enum naming {
    NAMED_SETTLED = 1, /* the plan has its use */
    NAMED_INDEX = 2,
    NAMED_LIVE = 4,   /* its value may be read after the loop */
    NAMED_PASSED = 8, /* the loop hands it to a routine */
    NAMED_NO_CLAUSE = 16,
    NAMED_ARRAY = 32,
    NAMED_POINTEE = 64,    /* what a pointer leads to, whose size is not known */
    NAMED_COMPOSITE = 128, /* it, or each element, is a structure */
};

/* An update's code is its operation, plus this for each line that it goes on for. */
#define UPDATE_LINE 16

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
    HOOK_SINE_AND_COSINE,
    HOOK_ATOMIC_READ,
    HOOK_ATOMIC_WRITE,
    HOOK_ALLOCATING,
    HOOK_ALLOCATING_ELEMENTS, /* the size is the product of two arguments */
    HOOK_ALLOCATING_ALIGNED,  /* it is the second */
    HOOK_REALLOCATING,
    HOOK_ALLOCATED,
};

/* Texts are given by their distance from the hook's own address. */
struct hook {
    _Alignas(16) uint32_t line;
    uint16_t kind, size;
    int32_t file, callee;
};

/* Each routine that has hooks starts with an 8-byte no-op, of which this is the second half. */
#define HOOKED_ROUTINE_MARK 0x666f7270
