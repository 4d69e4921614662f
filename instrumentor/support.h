/* Memory, text and files for the short-lived build tools, which exit when memory runs out. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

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

/* Prints "prof: MESSAGE" on stderr, and exits with status 1. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);

/* Is the text, of `length` bytes, one of the words in a list parted by single spaces? */
bool is_one_of(const char *text, size_t length, const char *words);

/* The whole file ("-" is stdin), terminated; NULL, with errno set, if it cannot be read.
   `size` may be NULL. */
char *read_file(const char *path, size_t *size);
