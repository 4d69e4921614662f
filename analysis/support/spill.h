/* Bytes that are appended and read back: in memory while they are few, and then in a file. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "instrumentor/support/memory.h"

/* Starts zeroed, or with a file and the size of what that holds. A failure ends the command. */
struct spill {
    FILE *file;
    uint64_t in_file;
    LIST_OF(unsigned char) latest;
};

static inline uint64_t spill_size(const struct spill *spill)
{
    return spill->in_file + spill->latest.count;
}

void spill_append(struct spill *spill, const void *bytes, size_t size);

/* Moves what is in memory to the file. */
void spill_flush(struct spill *spill);
void spill_read(const struct spill *spill, uint64_t offset, void *bytes, size_t size);

/* Takes back the last bytes, so that the spill serves as a stack. False if there are too few. */
bool spill_pop(struct spill *spill, void *bytes, size_t size);
void spill_free(struct spill *spill);
