/* A table of cores and seconds, as people type it or save it from a spreadsheet. */
#pragma once

#include "instrumentor/support/memory.h"

enum {
    LARGEST_TABLE = 16 << 20 /* bytes */
};

struct timing {
    double cores, seconds;
};
typedef LIST_OF(struct timing) timing_list;

/* `decimal` is '.', ',' or 0 to work it out. The bytes must have a terminator after them. Returns
   what is wrong, which the caller frees; or NULL, and then there is at least one timing. */
char *parse_timing_table(const char *bytes, size_t size, char decimal, timing_list *timings);
