/* Keeps the current node right when control leaves routines without running their exits. */
#pragma once

#include <stdint.h>

/* Control is going to the frame with this stack pointer: ends the calls that lie deeper. */
void profrt_unwind_to(uintptr_t stack);
