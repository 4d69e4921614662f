/* PROF_CALLS sends calls and returns through code of its own, which a stack should not show. */
#pragma once

#include <stdint.h>

/* If set, turns a place on such a detour, and the stack pointer there, into the program's own.
   Async-signal-safe. */
extern void (*profrt_undo_detour)(uintptr_t *counter, uintptr_t *stack_pointer)
    __attribute__((visibility("default")));
