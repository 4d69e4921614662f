#include "test/support/table.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "test/support/testing.h"

struct table table_parse(char *csv)
{
    size_t most = 1, count = 0;
    for (const char *at = csv; *at; at++)
        most += *at == ',' || *at == '\n';
    struct table table = {.cells = calloc(most, sizeof(char *))};
    for (char *in = csv; *in;) {
        char *out = table.cells[count++] = in;
        bool quoted = false;
        for (; *in && (quoted || (*in != ',' && *in != '\n')); in++) {
            if (*in == '"' && !(quoted && in[1] == '"'))
                quoted = !quoted;
            else if (quoted || *in != '\r')
                *out++ = *(in += *in == '"');
        }
        if (*in != ',' && !table.row_count++)
            table.column_count = count;
        in += !!*in;
        *out = '\0';
    }
    ck_assert_msg(count && count == table.row_count * table.column_count,
                  "the CSV is empty or ragged");
    return table;
}

struct table table_export(const char *format)
{
    return table_parse(RUN("prof export --format %s", format));
}

static size_t find_column(const struct table *table, const char *name)
{
    size_t column = 0;
    while (column < table->column_count && strcmp(table->cells[column], name) != 0)
        column++;
    return column;
}

const char *table_cell(const struct table *table, size_t row, const char *column)
{
    size_t at = find_column(table, column);
    if (at == table->column_count)
        ck_abort_msg("there is no column %s", column);
    return table->cells[row * table->column_count + at];
}

static bool matches(const struct table *table, size_t row, const char *filter)
{
    if (!strstr(filter, "metric=") && find_column(table, "metric") < table->column_count &&
        strcmp(table_cell(table, row, "metric"), "TIME") != 0)
        return false;
    char *copy = strdup(filter), *rest = copy;
    bool all = true;
    for (char *term; all && (term = strsep(&rest, ";")) && *term;) {
        const char *column = strsep(&term, "="), *cell = table_cell(table, row, column);
        all = !strcmp(term, cell) || !fnmatch(term, cell, 0);
    }
    free(copy);
    return all;
}

double table_sum(const struct table *table, const char *filter, const char *column)
{
    double sum = 0;
    for (size_t row = 1; row < table->row_count; row++)
        if (matches(table, row, filter))
            sum += column ? strtod(table_cell(table, row, column), NULL) : 1;
    return sum;
}

size_t table_count(const struct table *table, const char *filter)
{
    return (size_t)table_sum(table, filter, NULL);
}
