/* A symbol's name as the source has it. */
#pragma once

#include <stdbool.h>

enum {
    LONGEST_NAME = 2048
};

struct source_name {
    char text[LONGEST_NAME]; /* mesh::Grid<double>::refine(int) const */
    char stem[LONGEST_NAME]; /* mesh::Grid::refine */
    unsigned parameters_at;  /* in the text */
    bool is_fortran;
};

/* `may_be_fortran` lets a final underscore be dropped. */
void name_symbol(struct source_name *name, const char *symbol, bool may_be_fortran);

/* Fills in the rest from the text. */
void find_stem(struct source_name *name);

/* Not the start-up code, nor a piece of a function that the compiler has set apart or made up. */
bool is_whole_function(const char *symbol);
