/* Figures and names as people read them. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <time.h>

#include "instrumentor/support/strings.h"

/* Returned by value, so that printf(..., with_commas(n).text) needs no buffer. */
struct figure {
    char text[40];
};

struct figure with_commas(double whole);   /* 1,234,567 */
struct figure as_duration(double seconds); /* 12.3 ms */
struct figure as_bytes(double bytes);      /* 4.50 MB, in powers of 1000 */

struct figure as_rate(double bytes_per_second); /* 4.50 MB/s */
struct figure as_percentage(double fraction);   /* 12.3%; "-" unless it is finite */
struct figure as_local_time(time_t moment);     /* 2026-03-01 14:05 */

/* 0 of nothing. */
static inline double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

/* Prints as print_name does, after `lead`, as lines that are wrapped at spaces and indented to
 * match. */
void print_paragraph(FILE *out, const char *lead, const char *text);

/* A long name loses its middle: both of its ends tell it from its neighbours. The caller frees it.
 */
char *short_name(const char *name);
void print_short_name(FILE *out, const char *name);

/* "" for one, else "s". */
const char *plural(double count);
