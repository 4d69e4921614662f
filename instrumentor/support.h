/* Errors, memory and text for the short-lived build tools, which exit when memory runs out. */
#pragma once

#include <ctype.h>
#include <stdbool.h>
#include <stddef.h>

#include "runtime/probe/site.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A growing array. It starts zeroed. */
#define LIST_OF(type)           \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

#define APPEND(list, ...)                                                                          \
    ((list).items = make_room((list).items, (list).count, &(list).capacity, sizeof *(list).items), \
     (list).items[(list).count++] = (__VA_ARGS__))

#define FOR_EACH(item, list)                             \
    for (__typeof__(*(list).items) *item = (list).items; \
         (item) && (item) < (list).items + (list).count; (item)++)

/* Keeps a spare item past the last, so that a list of pointers can be terminated. */
void *make_room(void *items, size_t count, size_t *capacity, size_t item_size);

void *must(void *allocation);
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Print "prof: MESSAGE" on stderr, and exit: with status 1, or with 2 for a mistake in options. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void fail_usage(const char *format, ...) __attribute__((format(printf, 1, 2)));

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
