/* Lists of command-line words. They borrow their strings. */
#pragma once

#include "instrumentor/support/errors.h"
#include "instrumentor/support/memory.h"
#include "instrumentor/support/strings.h"

typedef LIST_OF(const char *) word_list;

void words_add(word_list *words, const char *word);
void words_add_all(word_list *words, const word_list *more);

#define WORDS_ADD(words, ...) \
    words_add_array(words, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))
void words_add_array(word_list *words, const char *const *more, size_t count);

/* Splits at white space, as a compiler splits a response file: quotes group, and a backslash keeps
   the next character. The words are cut out of `text` in place. */
void words_split(word_list *words, char *text);

/* The same, from a copy of the text. */
word_list words_of(const char *text);

/* Adds a word, or for @FILE the words in that file, which may name others. A file that cannot be
   read, or that nests too deeply, stays as it is, for the compiler to report. */
void words_add_expanded(word_list *words, const char *word);

/* The words as a shell or a response file would read them back. */
char *words_quoted(const word_list *words);
