/* An exported CSV file, for checking a profile's content. */
#pragma once

#include <stddef.h>

struct table {
    char **cells; /* row by row; the header is row 0 */
    size_t row_count, column_count;
};

/* Takes over the text. */
struct table table_parse(char *csv);

/* The newest run, in the format "csv" or "events-csv". */
struct table table_export(const char *format);

const char *table_cell(const struct table *table, size_t row, const char *column);

/* Over the rows that match a filter such as "name=solve;rank=1", whose values are shell patterns.
   Where there is a metric column, the filter implies "metric=TIME" unless it names a metric. */
double table_sum(const struct table *table, const char *filter, const char *column);
size_t table_count(const struct table *table, const char *filter);
