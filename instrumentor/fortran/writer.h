/* Writes the source with its changes. A line that no change cuts into is copied as it is; the
   statements of any other are set anew. Line markers keep every line's file and number. */
#pragma once

#include <stdio.h>

#include "instrumentor/fortran/scopes.h"

/* `name` is the file that the compiler is to take for the source. Returns false if the copy has
   lost something that the compiler might object to in the original. */
bool write_source(struct source *source, const char *name, FILE *out);
