/* Where a piece of machine code is, and what it was compiled from. */
#pragma once

#include "analysis/model/run.h"

/* An executable or a shared library, as the runtime saw it. */
struct code_module {
    const char *path;
    const char *build_id; /* in hexadecimal; if "", the file's date tells whether it was rebuilt */
};

struct code_frame {
    const char *routine; /* as in the source, or "libm.so.6+0x1a2b0" if it has no name */
    const char *routine_file, *file; /* of the routine's definition and of `line`; "" if unknown */
    uint32_t routine_line;
    uint32_t line; /* of the instruction, or of the call that the next frame was inlined at */
};

typedef LIST_OF(struct code_frame) frame_list;
