/* Takes apart the kernel's text and the names of files. strtoul needs the locale, which a
   background thread lacks, and which the program may be in the middle of setting. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* What /proc adds to the path of a file that has no name any more. */
#define DELETED_SUFFIX " (deleted)"

/* Steps over the digits, in base 10 or 16. */
static inline uint64_t scan_digits(const char **text, unsigned base)
{
    uint64_t number = 0;
    const char *at = *text;
    if (base == 16 && at[0] == '0' && at[1] == 'x')
        at += 2;
    for (; (*at >= '0' && *at <= '9') || (base == 16 && *at >= 'a' && *at <= 'f'); at++)
        number = number * base + (uint64_t)(*at <= '9' ? *at - '0' : *at - 'a' + 10);
    *text = at;
    return number;
}

/* The same, and over the one character that follows them. */
static inline uint64_t scan_field(const char **text, unsigned base)
{
    uint64_t number = scan_digits(text, base);
    *text += **text != '\0';
    return number;
}

/* What follows the first `label`; "" if there is none. */
static inline const char *scan_past(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    return at ? at + strlen(label) : "";
}

/* 0 if there is none. */
static inline uint64_t scan_number_after(const char *text, const char *label)
{
    return scan_digits(&(const char *){scan_past(text, label)}, 10);
}

static inline bool scan_has_prefix(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

/* Returns whether the text had it, after something else. */
static inline bool scan_cut_suffix(char *text, const char *suffix)
{
    size_t length = strlen(text), cut = strlen(suffix);
    bool has_it = length > cut && !strcmp(text + length - cut, suffix);
    if (has_it)
        text[length - cut] = '\0';
    return has_it;
}
