/* How the runtime finds the counts of routines that are only counted, which never call it.

   Each is marked by a tag: a thread-local count starts at its tag, and in a table the tag follows
   the count. The tag holds most of the key of a descriptor in the module's SITE_COUNTED_SECTION. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define COUNT_TABLE_SECTION "prof_counts"

enum {
    COUNT_MARK = 0x1CA7, /* low enough for the sum of two */
    COUNT_KEY_BITS = 48
};

static inline int64_t count_tag(uint64_t key)
{
    return (int64_t)((uint64_t)COUNT_MARK << COUNT_KEY_BITS | key % (1ULL << COUNT_KEY_BITS));
}

static inline bool is_count_tag(int64_t word)
{
    return word >> COUNT_KEY_BITS == COUNT_MARK;
}
