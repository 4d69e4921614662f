/* The section that says where a fatal signal arrived:

       thread  code  address  frame...
       frame := module offset

   The thread is 1 + its index, or 0 if it has no record. The code is si_code + CRASH_CODE_BIAS, and
   the address that of the fault; a stack overflow has the code CRASH_STACK_OVERFLOW. Frames run
   from the interrupted instruction outwards, each at an address within its instruction. Python's
   are those of python_sections.h. */
#pragma once

#define SECTION_CRASH "crash"

enum {
    CRASH_CODE_BIAS = 128,
    CRASH_STACK_OVERFLOW = 1000,
    MOST_CRASH_FRAMES = 48
};
