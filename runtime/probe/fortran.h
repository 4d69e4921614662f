/* How a Fortran probe spells its site's descriptor (see site.h). A character constant has no
   portable escapes, and compilers pass its length in different ways. So an unusual byte is written
   as % and two hexadecimal digits, and | ends the text. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define FORTRAN_SITE_ESCAPE '%'
#define FORTRAN_SITE_END '|'

static inline bool fortran_site_keeps(unsigned char byte)
{
    return byte >= ' ' && byte <= '~' && !strchr("%|'\"\\&!;#", byte);
}

static inline void fortran_site_decode(char *text, size_t capacity, const char *site)
{
    char *out = text;
    for (; *site && *site != FORTRAN_SITE_END && out < text + capacity - 1; site++) {
        if (*site == FORTRAN_SITE_ESCAPE && site[1] && site[2]) {
            *out++ = (char)strtoul((char[]){site[1], site[2], '\0'}, NULL, 16);
            site += 2;
        } else {
            *out++ = *site;
        }
    }
    *out = '\0';
}
