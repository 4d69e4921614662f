/* Where Python's interpreter lies, if the process has one. It uses mutexes and condition variables
   only for its global lock, so a wait that it asks for is a wait for that. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

extern struct interpreter_code {
    uintptr_t start, size;
    bool is_program; /* the executable is Python's own, though it may only call the library */
} profrt_interpreter_code;

static inline bool profrt_is_in_interpreter(const void *address)
{
    return (uintptr_t)address - profrt_interpreter_code.start < profrt_interpreter_code.size;
}

/* Java's or Julia's. Their locks say nothing of the program's, so waits are left to samples. */
extern bool profrt_has_virtual_machine;
