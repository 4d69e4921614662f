/* Finds the variables of a procedure and what each mention does with one, for its outline. */
#pragma once

#include "instrumentor/fortran/scopes.h"
#include "instrumentor/outline.h"

/* A statement has two places in the outline: one for what it reads, and one for what it defines. */
static inline size_t place_of(const struct statement *statement)
{
    return 2 * statement->index + 2;
}

/* It leaves the outline's loops to the caller. */
struct outline outline_procedure(struct source *source, struct scope *routine);

/* NO_VARIABLE if the procedure's statements do not mention it. */
size_t variable_named(const struct outline *outline, struct word name);

/* Of an assignment, or of a logical IF or an IF construct that holds just one. It then gives the
   assignment. */
enum operation update_at(const struct statement *statement, const struct statement **assignment);

/* Of a derived type, or of one that is not known. */
bool may_be_derived(struct scope *routine, struct word name);
