/* What PROF_CALLS adds to a process's record; doc/format/calls.md has the layout. */
#pragma once

#define SECTION_CHOSEN_PATTERNS "chosen-patterns"
#define SECTION_CHOSEN_FUNCTIONS "chosen-functions"
#define SECTION_CALL_SIZES "call-sizes"

/* Within a process's warning, around the pattern. */
#define UNMATCHED_PATTERN " matches '%s'"

enum {
    /* Up to three dimensions, and then the number of transforms in a batch. */
    SIZE_DIMENSIONS = 4,
    SIZE_BATCH = SIZE_DIMENSIONS - 1,
};

/* Sizes up to 8 have a class each, and larger ones share one up to each power of two. */
static inline unsigned size_class(unsigned long size)
{
    return size <= 8 ? (unsigned)size : 69U - (unsigned)__builtin_clzl(size - 1);
}
