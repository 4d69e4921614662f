#pragma once

#include <stddef.h>

/* A binary search: for how many of the indexes below `count` does the condition hold? It must hold
   for the first ones only. */
#define COUNT_WHILE(index, count, condition)          \
    ({                                                \
        size_t low_ = 0, high_ = (count);             \
        while (low_ < high_) {                        \
            size_t index = low_ + (high_ - low_) / 2; \
            if (condition)                            \
                low_ = (index) + 1;                   \
            else                                      \
                high_ = index;                        \
        }                                             \
        low_;                                         \
    })
