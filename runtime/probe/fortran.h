/* How a Fortran probe spells its site's descriptor (see site.h). A character constant has no
   portable escapes, and compilers pass its length in different ways. So an unusual byte is written
   as % and two hexadecimal digits, and | ends the text. */
#pragma once

#include <stdbool.h>
#include <string.h>

#define FORTRAN_SITE_ESCAPE '%'
#define FORTRAN_SITE_END '|'

static inline bool fortran_site_keeps(unsigned char byte)
{
    return byte >= ' ' && byte <= '~' && !strchr("%|'\"\\&!;#", byte);
}
