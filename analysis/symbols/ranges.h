/* Address ranges that do not overlap, each with a number. */
#pragma once

#include <stdint.h>

#include "instrumentor/support/memory.h"

struct range {
    uint64_t start, end, value;
};

typedef LIST_OF(struct range) range_list;

/* Of the ranges with one start, that with the greatest value is then the one found. */
void ranges_sort(range_list *ranges);

/* NULL if none holds the address. */
const struct range *ranges_find(const range_list *sorted, uint64_t address);
