/* Joins and splits lines into statements. Blanks are dropped in both forms, so that one set of
   rules can then tell the statements apart. */
#pragma once

#include "instrumentor/fortran/statement.h"

/* The first of a linked list, or NULL. */
struct statement *scan_statements(const line_list *lines, const struct dialect *dialect);
