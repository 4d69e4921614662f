/* What the kernel has counted of the program's reads and writes, without the runtime's own. */
#pragma once

#include <stdint.h>

struct io_counts {
    uint64_t calls, bytes;
};

void profrt_program_io(struct io_counts *reads, struct io_counts *writes);

/* The kernel's counts start again in the child. */
void profrt_io_counts_forked(void);
