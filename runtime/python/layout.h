/* Where each version of CPython keeps what prof reads, on a 64-bit machine. A minor version's
   layout is fixed, since extensions are compiled against it. */
#pragma once

#include <stdint.h>

enum {
    OLDEST_PYTHON = 9,
    NEWEST_PYTHON = 14,

    /* The same in every version. */
    OBJECT_TYPE = 8,
    OBJECT_LENGTH = 16,
    BYTES_DATA = 32,
    STRING_STATE = 32,
    THREAD_NEXT = 8,
    FUNCTION_METHOD = 16,
    TYPE_DEALLOCATOR = 48,

    /* No structure is read past this. */
    LAYOUT_EXTENT = 184,
};

struct python_layout {
    /* PyThreadState. `frame` is in its C frame where that has it: in 3.11 and 3.12. */
    struct {
        uint8_t pthread, c_frame, frame;
    } thread;
    uint8_t previous_c_frame;
    /* PyFrameObject, and from 3.11 on _PyInterpreterFrame. */
    struct {
        uint8_t previous, code, instruction, owner, is_entry;
    } frame;
    struct {
        uint8_t name, file, first_line, flags, lines, instructions;
    } code;
    /* Where the characters begin. */
    struct {
        uint8_t ascii, other;
    } string;
    /* PyInterpreterState, which is private. The first shows whether the second is right. */
    struct {
        uint16_t first_threshold, is_collecting;
    } collector;
};

/* clang-format off */
static const struct python_layout python_layouts[NEWEST_PYTHON + 1] = {
    [9]  = {{176, 0, 24}, 0, {24, 32, 104, 0, 0}, {112, 104, 40, 36, 120, 0},
            {48, 72}, {656, 816}},
    [10] = {{176, 48, 24}, 8, {24, 32, 96, 0, 0}, {112, 104, 40, 36, 120, 0},
            {48, 72}, {656, 816}},
    [11] = {{152, 56, 8}, 16, {48, 32, 56, 69, 68}, {128, 112, 72, 48, 136, 184},
            {48, 72}, {688, 848}},
    [12] = {{136, 56, 0}, 8, {8, 0, 56, 70, 0}, {128, 112, 68, 48, 136, 192},
            {40, 56}, {152, 312}},
    [13] = {{152, 0, 72}, 0, {8, 0, 56, 70, 0}, {128, 112, 68, 48, 136, 200},
            {40, 56}, {7440, 7600}},
    [14] = {{152, 0, 72}, 0, {8, 0, 56, 74, 0}, {128, 112, 68, 48, 136, 208},
            {40, 56}, {7448, 7600}},
};
/* clang-format on */

enum frame_owner {
    OWNED_BY_GENERATOR = 1,
    OWNED_BY_C_STACK = 3 /* and above: from 3.12 on, a marker that each evaluation begins with */
};

enum code_flag {
    CODE_IS_RESUMABLE = 0x20 | 0x80 | 0x200 /* a generator, a coroutine, or both */
};
