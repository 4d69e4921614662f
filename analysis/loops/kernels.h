/* The loops that find a machine's ceilings. They are in assembly, so no compiler flag changes them.
 */
#pragma once

#include <stddef.h>

enum {
    KERNEL_WIDTHS = 4, /* scalar, 128, 256 and 512 bits */
    KERNEL_STEP = 512  /* an array's size must be a multiple of this many bytes */
};

/* How many of the widths this processor has; 0 if it is not an x86-64. */
unsigned kernel_widths(void);

/* Returns the operations done, in double precision. They are fused multiply-adds where it has them.
 */
double run_arithmetic(unsigned width, size_t rounds);

/* Each passes over three arrays of `size` bytes with the widest vectors, and returns the bytes that
   it loaded and stored. */
typedef double memory_kernel(char *const arrays[3], size_t size);
memory_kernel run_triad, run_reading;
