/* The static variables of a binary: C's and C++'s, and Fortran's saved, module and COMMON data. */
#pragma once

#include <elfutils/libdwfl.h>
#include <stdbool.h>

/* As binary_variables. `dwarf` may be NULL. */
char *describe_variables(Dwfl_Module *module, Dwarf *dwarf, Dwarf_Addr debug_bias,
                         bool uses_fortran);
