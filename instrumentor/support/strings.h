/* Prefixes, lists of words and names. */
#pragma once

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

/* What follows the prefix, or NULL. `text` may be NULL. */
const char *after(const char *text, const char *prefix);

/* The same for the first that fits of some prefixes, parted by single spaces. */
const char *after_any(const char *text, const char *prefixes);

/* Is the text, of `length` bytes, one of the words in a list parted by single spaces? */
bool is_one_of(const char *text, size_t length, const char *words);

/* The same for a terminated text. */
bool is_listed(const char *text, const char *words);

/* Of a name or a number, in any of the languages. */
static inline bool is_name_character(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           (unsigned char)character >= 0x80;
}

size_t name_length(const char *text);

/* Removes all white space, in place. */
char *without_blanks(char *text);

/* Prints a user's text with control characters made visible, so it cannot drive the terminal. */
void print_name(FILE *out, const char *name);
