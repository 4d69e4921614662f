/* Finds the scopes of a source, and the constructs within them. */
#pragma once

#include "instrumentor/fortran/scopes.h"

/* Reads the source's statements. Exits, naming the line, if it loses the structure. */
void find_scopes(struct source *source);
