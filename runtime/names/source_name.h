/* From a linker's name to the name in the source, for the runtime and the readers alike. Both
   functions work in place, and only ever shorten the name. */
#pragma once

#include <stdbool.h>

/* Drops the suffix of a compiler's copies and pieces of a routine (.constprop.0, .cold), and undoes
   Fortran's mangling: `heat::step`. A final underscore is dropped only if `is_fortran`, since C
   names may have one too. True if the name was Fortran's. */
bool rewrite_symbol(char *name, bool is_fortran);

/* From what the C++ library's demangler made of `symbol`: `mesh::Grid::refine(int)`. */
void tidy_cxx_name(char *name, const char *symbol);
