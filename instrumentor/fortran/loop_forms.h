/* The ways in which Fortran writes a loop: DO, DO CONCURRENT, FORALL, WHERE and array syntax. */
#pragma once

#include "instrumentor/fortran/statement.h"
#include "instrumentor/fortran/syntax.h"

/* A FORALL, a WHERE, or an assignment that computes or reduces an array that may be large. */
bool is_array_loop(const struct statement *statement);

/* A FORALL or a WHERE, as a statement or as the start of a construct. */
bool is_masked_assignment(const struct statement *statement);

/* The end of what an assignment's text assigns to, if that may be a large array; else NULL. */
const char *end_of_array_target(const struct statement *statement);

static inline struct statement *last_of_loop(const struct statement *loop)
{
    return loop->closing ? loop->closing : (struct statement *)loop;
}

/* Parts of the statement's text, each of which ends a character before the next. */
struct loop_index {
    struct word name;
    const char *first, *last, *step, *end; /* the step may be NULL */
};

/* Goes on to the next index of a loop, or from zeros to its first. */
bool next_loop_index(const struct statement *loop, struct loop_index *index);

/* What follows the indices of a DO CONCURRENT or a FORALL; for others, the statement's body. */
const char *end_of_indices(const struct statement *loop);
