/* What a module file of gfortran's says of the names in it. */
#pragma once

#include "instrumentor/fortran/meaning.h"

typedef LIST_OF(struct meaning) symbol_list;

struct module_file {
    symbol_list symbols;    /* by the names that a USE statement gets */
    symbol_list components; /* the data components of all its types */
};

/* Looks where gfortran would. False if there is no such file, or it is of an unknown form. */
bool read_module_file(const struct dialect *dialect, struct word name, struct module_file *file);
