/* A .dwp file: the units that -gsplit-dwarf left out of a binary, in one package. libdw reads these
   only from version 0.191 on. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

struct package;

/* NULL if the binary has none beside it. */
struct package *package_open(const char *binary_path);

/* Finds the rest of a skeleton unit. libdw does not know that the two belong together, so lines and
   files must be asked of the skeleton, and ranges with no base of their own have the skeleton's. */
bool package_find_unit(struct package *package, Dwarf_Die *skeleton, Dwarf_Die *unit);
