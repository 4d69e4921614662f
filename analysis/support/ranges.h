#pragma once

enum {
    MOST_RANGES = 8
};

/* Gathers rising numbers into "0, 8-15". Starts zeroed. */
struct ranges {
    char text[MOST_RANGES * 24 + 8];
    long first, last, count, written;
};

void add_range(struct ranges *ranges, long first, long last);

/* Completes the text; call it once, after the last number. */
void close_range_of(struct ranges *ranges);
