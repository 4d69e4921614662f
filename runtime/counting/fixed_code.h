/* Tells code that came from a file from code that the program makes, such as a JIT compiler's or
   the trampoline of a Fortran internal procedure. One thread at a time may call these. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool code_may_change(uintptr_t address);

/* For when libraries have come or gone. */
void forget_fixed_code(void);
