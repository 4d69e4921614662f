/* The file behind each descriptor. The kernel is asked at a descriptor's first use, so it does not
   matter how the descriptor was made. Async-signal-safe. */
#pragma once

#include "runtime/record/region.h"

#pragma GCC visibility push(hidden)

enum io_operation {
    IO_READ,
    IO_WRITE,
    IO_OTHER
};

/* The names of a file's events, by operation. */
struct io_file {
    const struct prof_region *seconds[3], *bytes[2], *bandwidth[2];
};

/* NULL for what is not tracked: sockets, event and counter descriptors, and bad descriptors. */
const struct io_file *profrt_file_of(int descriptor);

/* The same, if it is known already. */
const struct io_file *profrt_known_file(int descriptor);

const struct io_file *profrt_file_named(const char *name);

/* These descriptors now mean something else, or nothing. */
void profrt_forget_descriptors(unsigned first, unsigned last);

#pragma GCC visibility pop
