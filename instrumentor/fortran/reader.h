/* Splits a source into its lines. */
#pragma once

#include "instrumentor/fortran/source.h"

/* Takes over `text`. Line markers are obeyed and dropped. An INCLUDE line whose file is not found
   stays, for the compiler, which may know of more directories. */
line_list read_lines(char *text, size_t size, const char *name, const struct dialect *dialect);
