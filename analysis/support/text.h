/* Figures and names as people read them. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Returned by value, so that printf(..., with_commas(n).text) needs no buffer. */
struct figure {
    char text[40];
};

struct figure with_commas(double whole);   /* 1,234,567 */
struct figure as_duration(double seconds); /* 12.3 ms */
struct figure as_bytes(double bytes);      /* 4.50 MB, in powers of 1000 */

/* Prints a user's text with control characters made visible, so it cannot drive the terminal. */
void print_name(FILE *out, const char *name);

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

/* "" for one, else "s". */
const char *plural(double count);
