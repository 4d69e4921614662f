/* The marks by which the instrumentors show the runtime the loops of a --prof-dependences build. */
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

/* Says what an update does, and on which lines. It is never 0, and fits Fortran's integers. */
static inline uint32_t update_code(enum operation operation, unsigned line, unsigned last_line)
{
    return operation | (last_line - line < 255 ? last_line - line : 255) << 4 |
           line % (1U << 19) << 12;
}

/* OPERATION_NONE for a line outside the update. */
static inline enum operation operation_on_line(uint32_t update, unsigned line)
{
    return (line - (update >> 12)) % (1U << 19) <= (update >> 4 & 255) ? update & 15
                                                                       : OPERATION_NONE;
}
