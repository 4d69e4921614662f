/* What the source says of a line that allocates. The line is read as text: no compiler is at hand,
   and the debugging information does not say which variable a call's result goes to. */
#pragma once

#include <stdbool.h>

#include "instrumentor/support/memory.h"

/* The first letter of an answer. Names follow it, parted by ", ", in the order of the source. Those
   of a CALL are its arguments, with "-" for an expression. */
enum statement_kind {
    STATEMENT_UNKNOWN = '?',
    STATEMENT_NAMES = 'n',
    STATEMENT_RETURNS = 'r', /* its routine hands the block on, so its caller has a better name */
    STATEMENT_RETURNS_OWNER = 'o', /* its routine returns the structure that holds the block */
    STATEMENT_TEMPORARY = 't',     /* Fortran that allocates only for the compiler's own use */
    STATEMENT_FIRST_DUMMY =
        '1', /* up to '9': Fortran that allocates that argument of its routine, or its parts */
};

/* `lines` is the file, and `line` counts from 1. The caller frees the answer. */
char *describe_c_statement(char *const *lines, size_t count, size_t line);
char *describe_fortran_statement(char *const *lines, size_t count, size_t line, bool is_fixed_form);

/* The variables that a statement passes to a routine, or that its head declares, as for a CALL. */
char *describe_c_arguments(char *const *lines, size_t count, size_t line, const char *routine);

/* Of the names in an answer. The caller frees the one at a position; NULL if there is none. */
size_t count_names(const char *names);
char *name_at(const char *names, size_t position);

/* For those who describe statements. */
enum {
    LONGEST_STATEMENT = 256 /* lines */
};

/* Past the bracket that closes the one at `at`, or at the end of the text. */
const char *past_brackets(const char *at);

/* Appends a variable without its subscripts and blanks: `chunk%tiles%density`, `grid->rows`. */
void add_variable(text_list *names, const char *start, const char *end);

/* The first word of all the names, which the caller frees; NULL if they have no one first word. */
char *common_root(const text_list *names);

/* Frees the names. */
char *statement_answer(enum statement_kind kind, text_list *names);
