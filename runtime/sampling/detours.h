/* PROF_CALLS sends calls and returns through code of its own, which a stack should not show. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct code_range {
    uintptr_t start;
    size_t size;
};

/* If set, turns a place on such a detour, and the stack pointer there, into the program's own. For
   a return it gives the function that was called, which a tail call may have taken off the stack.
   Async-signal-safe. */
extern struct code_range (*profrt_undo_detour)(uintptr_t *counter, uintptr_t *stack_pointer)
    __attribute__((visibility("default")));
