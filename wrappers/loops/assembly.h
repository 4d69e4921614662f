/* What a line of a compiler's x86-64 assembly is. */
#pragma once

#include <string.h>

#include "instrumentor/support/strings.h"

/* Instructions that start so write nothing but their last operand. */
#define PLAIN_STEMS \
    "mov lea add sub mul imul div fm fnm xor pxor and or sal sar shl shr cmp test cvt"

/* gcc's debug information has labels that nothing jumps to. clang's blocks have an underscore. */
static inline bool is_debug_note(const char *text)
{
    return is_one_of(text, strcspn(text, " \t"), ".loc") ||
           (after_any(text, ".LVL .LBB .LBE .LBI") && !strchr(text, '_'));
}
