/* The code that runs between a caller and a patched function is compiled to use the general
   registers only, and the assembly saves those. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__)
enum {
    REGISTER_ARGUMENTS = 6,
    OTHER_REGISTERS = 3
};
#else
enum {
    REGISTER_ARGUMENTS = 8,
    OTHER_REGISTERS = 11
};
#endif

/* As the assembly leaves them on the stack. */
struct entry_registers {
    uintptr_t arguments[REGISTER_ARGUMENTS], others[OTHER_REGISTERS];
    uintptr_t return_address;
    uintptr_t stack_arguments[];
};

static inline uintptr_t integer_argument(const struct entry_registers *registers, size_t number)
{
    return number < REGISTER_ARGUMENTS ? registers->arguments[number]
                                       : registers->stack_arguments[number - REGISTER_ARGUMENTS];
}

/* The only way from that code to any other. It saves the vector and floating-point registers. */
void with_vectors_saved(void (*task)(void *argument), void *argument);
