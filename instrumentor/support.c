#include "instrumentor/support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 2, 0))) static _Noreturn void end(int status, const char *format,
                                                                va_list values)
{
    fputs("prof: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    exit(status);
}

void fail(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    end(1, format, values);
}

void fail_usage(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    end(2, format, values);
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

const char *after(const char *text, const char *prefix)
{
    return text && starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

const char *after_any(const char *text, const char *prefixes)
{
    while (text && *prefixes) {
        size_t length = strcspn(prefixes, " ");
        if (*text == *prefixes && !strncmp(text, prefixes, length))
            return text + length;
        prefixes += length + (prefixes[length] == ' ');
    }
    return NULL;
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

bool is_listed(const char *text, const char *words)
{
    return is_one_of(text, strlen(text), words);
}

size_t name_length(const char *text)
{
    size_t length = 0;
    while (is_name_character(text[length]))
        length++;
    return length;
}

char *without_blanks(char *text)
{
    char *out = text;
    for (const char *at = text; *at; at++)
        if (!isspace((unsigned char)*at))
            *out++ = *at;
    *out = '\0';
    return text;
}
