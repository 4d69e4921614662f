/* Short names that read as in the source: solve, mesh::Grid::refine(int), main::lambda@12. */
#pragma once

#include "instrumentor/c/unit.h"

/* Fills in the names and types of a routine that has its cursor and offsets. */
void name_routine(const struct unit *unit, struct routine *routine);

/* The same for one that libclang has missed. Takes over `short_name`. */
void name_recovered_routine(const struct unit *unit, struct routine *routine, char *short_name);

/* With its namespaces and classes, and no template arguments. */
char *qualified_name(CXCursor declaration);
