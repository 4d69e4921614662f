/* The length of a union of intervals that arrive roughly in order, in bounded memory. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    COVER_CAPACITY = 1 << 15
};

/* Starts zeroed. The length is exact unless an interval comes after more than half a capacity of
   later, separate ones. Such a straggler is taken to overlap nothing, as far as there was room. */
struct cover {
    uint64_t length, first, last;
    uint64_t horizon, forgotten_gaps; /* what lies before the horizon is known only by its sum */
    size_t count;
    struct interval {
        uint64_t start, end;
    } recent[COVER_CAPACITY]; /* apart, and in order */
};

void cover_add(struct cover *cover, uint64_t start, uint64_t end);
