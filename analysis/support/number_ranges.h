#pragma once

enum {
    MOST_RANGES = 8
};

/* Gathers rising numbers into "0, 8-15". Starts zeroed. */
struct number_ranges {
    char text[MOST_RANGES * 24 + 8];
    long first, last, count, written;
};

void add_range(struct number_ranges *ranges, long first, long last);

/* Completes the text; call it once, after the last number. */
void finish_ranges(struct number_ranges *ranges);
