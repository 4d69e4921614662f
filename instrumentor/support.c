#include "instrumentor/support.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fail(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fputs("prof: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    exit(1);
}

void *must(void *allocation)
{
    if (!allocation)
        fail("out of memory");
    return allocation;
}

void *make_room(void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count + 1 < *capacity)
        return items;
    *capacity = 2 * count + 16;
    return must(reallocarray(items, *capacity, item_size));
}

char *format_text(const char *format, ...)
{
    char *text;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    return must(length < 0 ? NULL : text);
}

bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && !strcmp(text + length - suffix_length, suffix);
}

bool is_one_of(const char *text, size_t length, const char *words)
{
    while (*words) {
        size_t word_length = strcspn(words, " ");
        if (word_length == length && !memcmp(words, text, length))
            return true;
        words += word_length + (words[word_length] == ' ');
    }
    return false;
}

char *read_file(const char *path, size_t *size)
{
    FILE *file = strcmp(path, "-") ? fopen(path, "re") : stdin;
    if (!file)
        return NULL;
    char *text = NULL;
    size_t length = 0, got;
    do {
        size_t more = length + 65536;
        text = must(realloc(text, length + more + 1));
        length += got = fread(text + length, 1, more, file);
    } while (got && !feof(file));
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error) {
        free(text);
        errno = error;
        return NULL;
    }
    text = must(realloc(text, length + 1));
    text[length] = '\0';
    if (size)
        *size = length;
    return text;
}
