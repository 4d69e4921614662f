/* Text as rows of cells, and cells as numbers, however a spreadsheet saved them. */
#pragma once

#include <stdbool.h>

#include "instrumentor/support/memory.h"

struct sheet_row {
    size_t line, first_cell, cell_count;
};

struct sheet {
    char separator;                 /* ' ' for any run of blanks */
    LIST_OF(struct sheet_row) rows; /* without the empty ones and the comments */
    LIST_OF(char *) cells;          /* unquoted and trimmed */
    char *text;
};

/* Splits by the separator that gives the most rows with two numbers. */
struct sheet sheet_parse(const char *text);
void sheet_transpose(struct sheet *sheet);
void sheet_free(struct sheet *sheet);

/* "" past the row's end. */
const char *sheet_cell(const struct sheet *sheet, size_t row, size_t column);
size_t sheet_numbers_in_row(const struct sheet *sheet, size_t row);

/* Digits with any marks between them, and perhaps an exponent or a unit; or h:mm:ss. */
bool looks_like_number(const char *cell);

/* '.' or ',' if the cell shows which is the decimal mark; '?' if it could be either, as in 1,024;
   0 if it has neither. */
char decimal_mark_of(const char *cell);

/* The cell must look like a number. NAN if its marks are misplaced. `unit` gets what follows it. */
double cell_number(const char *cell, char decimal, const char **unit);
