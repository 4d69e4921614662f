/* Numbers in the kernel's text. strtoul needs the locale, which a background thread lacks. */
#pragma once

#include <stdint.h>

/* Steps over the digits and the one character that follows them. */
static inline uintptr_t take_number(const char **text, unsigned base)
{
    uintptr_t number = 0;
    const char *at = *text;
    if (base == 16 && at[0] == '0' && at[1] == 'x')
        at += 2;
    for (; (*at >= '0' && *at <= '9') || (base == 16 && *at >= 'a' && *at <= 'f'); at++)
        number = number * base + (uintptr_t)(*at <= '9' ? *at - '0' : *at - 'a' + 10);
    *text = at + !!*at;
    return number;
}
