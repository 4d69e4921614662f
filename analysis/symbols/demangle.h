/* From a linker's name to the name in the source. */
#pragma once

#include <stdbool.h>

/* Allocated: `mesh::Grid::refine(int)`, `heat::step`. A compiler's copies and pieces of a routine
   (.constprop.0, .cold, ._omp_fn.1) get the routine's own name. A final underscore is dropped only
   if `is_fortran`, since C names may have one too. */
char *demangle(const char *symbol, bool is_fortran);

/* A C++ symbol or type; NULL if it is neither. */
char *demangle_cxx(const char *symbol);
