/* What one pass over an x86-64 function finds out, as far as moving its first instructions needs.
 */
#pragma once

#include "runtime/calls/library.h"

enum {
    SHORT_REACH = 130, /* from the start of a short branch, either way */
    MOST_MOVED = 160,  /* bytes; a short branch reaches no further back */
    MOST_BRANCHES = 64,
};

struct survey {
    bool is_readable; /* every instruction could be decoded */
    bool reads_return_address;
    /* The lowest offset that is reached in a way that cannot be changed: through a table, or from
       another function. */
    size_t lowest_fixed_target;

    /* Its own jumps to its first MOST_MOVED bytes. */
    struct branch {
        uint32_t end, target; /* offsets */
        bool is_short;
    } branches[MOST_BRANCHES];
    size_t branch_count;
};

/* Without a library, only the function's own instructions are looked at. */
void survey_function(struct survey *survey, const struct library *library, const uint8_t *code,
                     size_t size);

/* Does code from elsewhere jump to one of the bytes between the first and `length`? */
bool is_entered_by_neighbour(const struct library *library, const uint8_t *code, size_t size,
                             size_t length);
