#include "instrumentor/support/strings.h"

#include <string.h>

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

void print_name(FILE *out, const char *name)
{
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (*at < ' ' || *at == 0x7F)
            fprintf(out, "\\x%02x", *at);
        else
            putc_unlocked(*at, out);
    }
}
