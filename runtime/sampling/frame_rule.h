/* How to get from a frame to its caller's, read from the .eh_frame tables that exceptions use, or
   else from .debug_frame. */
#pragma once

#include "runtime/sampling/modules.h"

/* DWARF's numbers. Some compilers address an aligned frame through the spare register. */
enum {
#if defined(__x86_64__)
    REGISTER_SPARE = 3,
    REGISTER_FRAME = 6,
    REGISTER_STACK = 7,
    REGISTER_RETURN = 16,
    REGISTER_COUNT = 17,
#else
    REGISTER_SPARE = 19,
    REGISTER_FRAME = 29,
    REGISTER_RETURN = 30,
    REGISTER_STACK = 31,
    REGISTER_COUNT = 32,
#endif
};

enum source_type {
    SOURCE_UNCHANGED,
    SOURCE_NONE, /* as a return address: this is the outermost frame */
    SOURCE_UNKNOWN,
    SOURCE_SAVED_IN_FRAME,    /* in memory, at the frame's base + offset */
    SOURCE_SAVED_AT_REGISTER, /* in memory, at a register + offset */
    SOURCE_REGISTER,          /* a register + offset */
    SOURCE_CALL_STUB,         /* the base of a frame in x86-64's procedure linkage table */
};

struct source {
    uint8_t type, number;
    int32_t offset;
};

enum {
    SAVED_RETURN,
    SAVED_FRAME,
    SAVED_SPARE,
    SAVED_COUNT
};

struct frame_rule {
    struct source base; /* the caller's stack pointer */
    struct source saved[SAVED_COUNT];
    uint32_t routine_offset; /* how far into its routine the address is */
    bool is_signal_frame;
};

/* Room for the tables' entries where they must be copied. */
struct frame_buffers {
    unsigned char common[256], routine[8192];
};

/* False if the tables say nothing about the address. */
bool frame_rule_find(struct memory *memory, struct frame_buffers *buffers,
                     const struct module *module, uintptr_t address, struct frame_rule *rule);
