#include "runtime/python/lines.h"

#include <stdbool.h>

enum {
    NO_LINE = -128,

    /* The forms of an entry, from 3.11 on. Those below the first stay on the line. */
    FIRST_ONE_LINE_FORM = 10,
    FORM_WITHOUT_COLUMNS = 13,
    LONG_FORM = 14,
};

/* Pairs of steps in bytes and in lines. In 3.9 the line changes after those bytes, and in 3.10
   before them. */
static int64_t line_in_pairs(bool line_comes_first, const uint8_t *table, size_t size,
                             int64_t offset)
{
    int64_t line = 0;
    for (size_t at = 0; at + 1 < size && offset >= 0; at += 2) {
        int8_t step = (int8_t)table[at + 1];
        offset -= table[at];
        if (line_comes_first ? step != NO_LINE : offset >= 0)
            line += step;
    }
    return line;
}

/* Six bits to a byte, low ones first, and the sign in the lowest. */
static int64_t signed_number(const uint8_t *at, const uint8_t *end)
{
    int64_t value = 0;
    for (unsigned shift = 0; at < end && shift < 36; shift += 6) {
        value |= (int64_t)(*at & 0x3F) << shift;
        if (!(*at++ & 0x40))
            break;
    }
    return value & 1 ? -(value >> 1) : value >> 1;
}

/* Only an entry's first byte has its top bit set. It holds the form, and the number of two-byte
   units that the entry covers, less one. */
static int64_t line_in_locations(const uint8_t *table, size_t size, int64_t offset)
{
    int64_t line = 0;
    for (const uint8_t *at = table, *end = table + size; at < end && offset >= 0; at++) {
        if (!(*at & 0x80))
            continue;
        int form = *at >> 3 & 15;
        if (form == FORM_WITHOUT_COLUMNS || form == LONG_FORM)
            line += signed_number(at + 1, end);
        else if (form >= FIRST_ONE_LINE_FORM && form < FORM_WITHOUT_COLUMNS)
            line += form - FIRST_ONE_LINE_FORM;
        offset -= 2L * ((*at & 7) + 1);
    }
    return line;
}

int64_t line_in_table(unsigned version, const uint8_t *table, size_t size, int64_t offset)
{
    return version >= 11 ? line_in_locations(table, size, offset)
                         : line_in_pairs(version == 10, table, size, offset);
}
